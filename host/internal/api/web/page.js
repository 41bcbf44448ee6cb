import { drawChart } from "./chart.js";
import { fill, find, repeat } from "./dom.js";
import { count, duration, rate, si } from "./format.js";

const pollMilliseconds = 2000;
const timeoutMilliseconds = 8000;
const historySeconds = 3600;

/** @type {Record<string, string>} */
const tones = {
  mining: "good", active: "good", alive: "good", standby: "quiet", stopped: "quiet",
  refused: "bad", restarting: "bad", "set aside": "bad", down: "bad",
};

const element = (/** @type {string} */ selector) => find(document, selector, HTMLElement);
const token = find(document, "#token", HTMLInputElement);

/** @type {Status | undefined} */
let latest;
/** @type {Sample[]} */
let samples = [];

/**
 * A labelled value with its tone. One whose value is null is unknown, and not shown.
 * @typedef {[label: string, value: string | null, tone?: string]} Fact
 */

/**
 * @param {number | null} value
 * @param {string} unit
 */
const reading = (value, unit) => (value === null ? null : `${value.toFixed(0)} ${unit}`);

/** @param {Work} work */
const efficiency = (work) => (work.hashes_per_joule === null ? null : si(work.hashes_per_joule, "H/J"));

/**
 * @param {string} status
 * @returns {[string, string]}
 */
const badge = (status) => [status, tones[status] ?? "warn"];

/**
 * @param {Shares} shares
 * @returns {Fact[]}
 */
const shareFacts = (shares) => [
  ["Accepted", count(shares.accepted)],
  ["Rejected", count(shares.rejected), shares.rejected ? "bad" : ""],
  ["Stale", count(shares.stale), shares.stale ? "warn" : ""],
  ["Invalid", shares.invalid ? count(shares.invalid) : null, "bad"],
];

/**
 * @param {Element} card
 * @param {Fact[]} facts
 */
function showFacts(card, facts) {
  const known = facts.filter(([, value]) => value !== null);
  repeat(find(card, ".facts", Element), "#fact", known, (fact, [label, value, tone]) => {
    fill(fact, { label, value: [value ?? "", tone ?? ""] });
  });
}

/**
 * Has a card's button post to a path, or hides it if there is none or no token to send.
 * @param {Element} card
 * @param {string | null} path
 */
function offer(card, path) {
  const button = find(card, "button", HTMLButtonElement);
  button.hidden = !path || !token.value;
  button.onclick = () => command(path ?? "");
  return button;
}

/**
 * Rates of different algorithms do not add up, so each has its own tile.
 * @param {Status} status
 */
function rateTiles(status) {
  return [...new Set(status.devices.map((device) => device.algorithm))].map((algorithm) => {
    const devices = status.devices.filter((device) => device.algorithm === algorithm);
    const sum = (/** @type {"hashes_per_second" | "average_hashes_per_second"} */ member) =>
      rate(devices.reduce((total, device) => total + device[member], 0));
    return { label: algorithm || "Rate", value: sum("hashes_per_second"), note: `average ${sum("average_hashes_per_second")}` };
  });
}

/** @param {Status} status */
function showTiles(status) {
  const { accepted, rejected, stale, invalid, last_accepted, watts } = status;
  const lost = rejected + stale + invalid;
  const sinceShare = last_accepted && duration((Date.parse(status.time) - Date.parse(last_accepted)) / 1000);
  const rates = rateTiles(status);
  const tiles = [
    ...rates,
    { label: "Accepted shares", value: count(accepted), note: sinceShare ? `last ${sinceShare} ago` : "none yet" },
    {
      label: "Lost shares",
      value: `${((100 * lost) / Math.max(accepted + lost, 1)).toFixed(1)} %`,
      note: `${count(rejected)} rejected, ${count(stale)} stale` + (invalid ? `, ${count(invalid)} invalid` : ""),
    },
  ];
  if (watts !== null) {
    tiles.push({ label: "Power", value: `${watts.toFixed(0)} W`, note: (rates.length === 1 && efficiency(status)) || "" });
  }
  const [hottest] = status.devices.filter((device) => device.celsius !== null).sort((a, b) => (b.celsius ?? 0) - (a.celsius ?? 0));
  if (hottest) tiles.push({ label: "Hottest", value: reading(hottest.celsius, "°C") ?? "", note: `device ${hottest.key}` });
  repeat(element("#tiles"), "#tile", tiles, fill);
}

/**
 * @param {Element} card
 * @param {Device} device
 * @param {number} uptime
 */
function showDevice(card, device, uptime) {
  const { key, backend, progress } = device;
  fill(card, {
    name: device.name,
    about: `${device.algorithm} on ${key === backend ? key : `${backend} ${key}`}`,
    status: badge(device.status),
    rate: rate(device.hashes_per_second),
    average: `average ${rate(device.average_hashes_per_second)}`,
    reason: device.reason,
    step: progress ? `${progress.step} ${(100 * progress.fraction).toFixed(0)} %` : "",
  });
  find(card, ".progress", HTMLElement).hidden = !progress;
  find(card, "progress", HTMLProgressElement).value = progress?.fraction ?? 0;
  const verb = device.resumable ? "Resume" : "Pause";
  offer(card, `devices/${key}/${verb.toLowerCase()}`).textContent = verb;

  // A young run fills the chart rather than a sliver of it.
  const chosen = Number(find(document, "#span :checked", HTMLInputElement).value);
  const span = Math.min(chosen, Math.max(uptime, 30));
  const points = samples
    .map((sample) => ({ ago: Math.max(uptime - sample.uptime_seconds, 0), rate: sample.hashes_per_second[key] ?? 0 }))
    .filter((point) => point.ago <= span);
  drawChart(find(card, ".chart", Element), [...points, { ago: 0, rate: device.hashes_per_second }], span);

  showFacts(card, [
    ...shareFacts(device),
    ["Temperature", reading(device.celsius, "°C")],
    ["Hot spot", reading(device.hot_spot_celsius, "°C")],
    ["Memory temp.", reading(device.memory_celsius, "°C")],
    ["Power", reading(device.watts, "W")],
    ["Efficiency", efficiency(device)],
    ["Fan", reading(device.fan_percent, "%")],
    ["Core clock", reading(device.core_mhz, "MHz")],
    ["Memory clock", reading(device.memory_mhz, "MHz")],
    ["Restarts", device.restarts ? count(device.restarts) : null, "bad"],
  ]);
}

/**
 * @param {Element} card
 * @param {Pool} pool
 * @param {number} index
 */
function showPool(card, pool, index) {
  fill(card, {
    url: pool.url,
    about: pool.user ? `${pool.algorithm} as ${pool.user}` : pool.algorithm,
    state: badge(pool.state),
    failure: pool.state === "down" ? pool.last_failure : "",
    reasons: Object.entries(pool.reasons).map(([reason, times]) => `${count(times)} × ${reason}`).join("\n"),
  });
  offer(card, pool.state === "active" ? null : `pools/${index}/switch`);
  showFacts(card, [
    ...shareFacts(pool),
    ["Difficulty", pool.jobs ? pool.difficulty.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 }) : null],
    ["Height", pool.height === null ? null : count(pool.height)],
    ["Latency", reading(pool.latency_seconds && 1000 * pool.latency_seconds, "ms")],
    ["Jobs", count(pool.jobs)],
    ["Disconnects", pool.disconnects ? count(pool.disconnects) : null, "warn"],
  ]);
}

/**
 * @param {Element} card
 * @param {InstalledPlugin} plugin
 */
function showPlugin(card, { file, name, version, algorithms, broken }) {
  fill(card, { name: name || file, version, algorithms: broken ? ["broken: see adit plugin list", "bad"] : algorithms.join(", ") });
}

function show() {
  if (!latest) return;
  const { host, health, healthy, version, uptime_seconds: uptime } = latest;
  document.title = `${health === "mining" ? rate(latest.hashes_per_second) : health} · ${host} · adit`;
  fill(element("header"), { host, health: healthy ? badge(health) : [health, "bad"], about: `version ${version}, up ${duration(uptime)}` });
  showTiles(latest);
  repeat(element("#devices"), "#device", latest.devices, (card, device) => showDevice(card, device, uptime));
  repeat(element("#pools"), "#pool", latest.pools, showPool);
  repeat(element("#plugins"), "#plugin", latest.plugins, showPlugin);
  element("#control").hidden = !latest.control;
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function request(path, options) {
  const response = await fetch(`api/v1/${path}`, { ...options, signal: AbortSignal.timeout(timeoutMilliseconds) });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

/**
 * Shows a message in an alert, which an empty one hides.
 * @param {string} selector
 * @param {string} message
 */
function announce(selector, message) {
  Object.assign(element(selector), { textContent: message, hidden: !message });
}

/** @param {string} path */
async function command(path) {
  try {
    latest = await request(path, { method: "POST", headers: { Authorization: `Bearer ${token.value.trim()}` } });
    announce("#refusal", "");
    show();
  } catch (error) {
    announce("#refusal", String(error));
  }
}

async function refresh() {
  /** @type {Status} */
  const status = await request("status");
  const began = (/** @type {Status} */ s) => Date.parse(s.time) / 1000 - s.uptime_seconds;
  const restarted = latest && Math.abs(began(status) - began(latest)) > 1;
  const kept = restarted ? [] : samples.filter((sample) => sample.uptime_seconds > status.uptime_seconds - historySeconds);
  samples = kept.concat(await request(`history?after=${kept.at(-1)?.uptime_seconds ?? -1}`));
  latest = status;
}

function showOffline() {
  const since = latest ? ` What follows is from ${new Date(latest.time).toLocaleString()}.` : "";
  announce("#offline", `adit does not answer.${since}`);
  fill(element("header"), { health: ["offline", "bad"] });
  document.title = "offline · adit";
}

function showOnline() {
  announce("#offline", "");
  show();
}

async function poll() {
  try {
    if (!document.hidden || !latest) await refresh().then(showOnline, showOffline);
  } finally {
    setTimeout(poll, pollMilliseconds);
  }
}

element("#span").onchange = show;
token.oninput = () => {
  announce("#refusal", "");
  show();
};
await poll();
