// Other people's test servers listen on every interface. With this preloaded, they listen on loopback.
// Giving listen() a host would make it asynchronous, and they read their port at once.
const { Server } = require('node:net');

const { _listen2: bind } = Server.prototype;
Server.prototype._listen2 = function (address, port, family, ...rest) {
  return address === null && port >= 0
    ? bind.call(this, '127.0.0.1', port, 4, ...rest)
    : bind.call(this, address, port, family, ...rest);
};
