// A scrypt pool in front of a regtest litecoind. It prints each share as a line of JSON.
//
//     node pool.js PORT DIFFICULTY NODE_RPC_PORT LEGACY_ADDRESS
const [port, difficulty, rpcPort] = process.argv.slice(2, 5).map(Number);
const address = process.argv[5];

// foundation-stratum has no bind-address option, so force loopback before it listens.
const net = require('net'), listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (port, cb) { return listen.call(this, port, '127.0.0.1', cb); };
const fixed = (d) => ({ initial: d, minimum: d, maximum: d, targetTime: 15, retargetTime: 90, variance: 0.3 });
const pool = require('foundation-stratum').create({
  name: 'regtest', coins: ['Litecoin'], debug: false,
  banning: { time: 600, invalidPercent: 2, checkThreshold: 1e9, purgeInterval: 300 },
  p2p: { enabled: false },
  ports: [{ port, enabled: true, difficulty: fixed(difficulty) }],
  settings: { blockRefreshInterval: 250, connectionTimeout: 600, jobRebroadcastTimeout: 5, tcpProxyProtocol: false },
  primary: {
    address,
    coin: { name: 'Litecoin', symbol: 'LTC', getinfo: false, segwit: true, mweb: true, version: 1,
      algorithms: { mining: 'scrypt', block: 'sha256d', coinbase: 'sha256d' }, rewards: { type: '' }, mainnet: {}, testnet: {} },
    daemons: [{ host: '127.0.0.1', port: rpcPort, username: 'u', password: 'p' }],
    recipients: [],
  },
}, {}, (ip, port, user, aux, pass, cb) => cb({ error: null, authorized: true, disconnect: false }), () => {});
pool.on('log', (level, text) => console.log(level, text));
pool.on('share', (s, type, block) => console.log(JSON.stringify({ type, block, height: s.height, hash: s.hash, shareDiff: s.shareDiff, error: s.error })));
pool.on('started', () => console.log('listening'));
pool.setupPool();
