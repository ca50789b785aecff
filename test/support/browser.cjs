#!/usr/bin/env node
// Stands for a browser whose user agrees to everything: it follows a login's redirects.
fetch(process.argv[2]);
