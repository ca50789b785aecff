// Other people's test servers listen on every interface. With this preloaded, they listen on loopback.
const { Server } = require('node:net');

const { listen } = Server.prototype;
Server.prototype.listen = function (port, ...rest) {
  const open = /^\d+$/.test(String(port)) && typeof rest[0] !== 'string';
  return listen.call(this, port, ...(open ? ['127.0.0.1'] : []), ...rest);
};
