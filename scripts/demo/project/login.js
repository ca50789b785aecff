export function afterLogin(request) {
  const next = request.query.next ?? '/';
  // Only a path on this site may follow a login.
  return next.startsWith('/') && !next.startsWith('//') ? next : '/';
}
