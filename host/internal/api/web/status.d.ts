// What the page reads of the API's replies. ../status.go and ../history.go define them.

interface Shares {
  accepted: number;
  rejected: number;
  stale: number;
  invalid: number;
  last_accepted: string | null;
}

interface Work extends Shares {
  hashes_per_second: number;
  average_hashes_per_second: number;
  watts: number | null;
  hashes_per_joule: number | null;
}

interface Status extends Work {
  version: string;
  host: string;
  time: string;
  uptime_seconds: number;
  healthy: boolean;
  health: string;
  control: boolean;
  devices: Device[];
  pools: Pool[];
  plugins: InstalledPlugin[];
}

interface Device extends Work {
  key: string;
  name: string;
  backend: string;
  algorithm: string;
  status: string;
  reason: string;
  resumable: boolean;
  progress: { step: string; fraction: number } | null;
  restarts: number;
  celsius: number | null;
  hot_spot_celsius: number | null;
  memory_celsius: number | null;
  fan_percent: number | null;
  core_mhz: number | null;
  memory_mhz: number | null;
}

interface Pool extends Shares {
  url: string;
  user: string;
  algorithm: string;
  state: string;
  disconnects: number;
  last_failure: string;
  jobs: number;
  height: number | null;
  difficulty: number;
  latency_seconds: number | null;
  reasons: Record<string, number>;
}

interface InstalledPlugin {
  file: string;
  name: string;
  version: string;
  algorithms: string[];
  broken: boolean;
}

interface Sample {
  uptime_seconds: number;
  hashes_per_second: Record<string, number>;
}
