// The connection to the aggregator. It comes back by itself, and rests while the page is hidden.
// Not EventSource, which can neither send the token as a header nor notice a dead link.

const RETRY_MS = 1000;
const STATUS_MS = 1000;
const SILENCE_MS = 7000; // The server writes at least every 2 s.
const STORED = `earshot-token ${location.pathname}`;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Storage throws where it is switched off; the token then lasts until the page is closed.
function stored(token) {
  try {
    if (token !== undefined) localStorage.setItem(STORED, token);
    return localStorage.getItem(STORED) ?? "";
  } catch {
    return token ?? "";
  }
}

async function* readEvents(response, onBytes) {
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let rest = "";
  for (let part; !(part = await reader.read()).done;) {
    onBytes();
    const events = (rest + decoder.decode(part.value, { stream: true })).split("\n\n");
    rest = events.pop();
    for (const event of events) {
      const [, kind = "frame", data] = /^(?:event: (\w+)\n)?data: (.*)$/s.exec(event) ?? [];
      if (data) yield [kind, JSON.parse(data)];
    }
  }
}

// `on` has site, frame, heat and status for what arrives; lost(httpStatus), and locked(hadToken).
export class Feed {
  constructor(on) {
    this.on = on;
    this.token = stored();
    document.addEventListener("visibilitychange", () => this.restart());
    window.addEventListener("hashchange", () => this.restart());
    this.restart();
  }

  unlock(token) {
    this.token = stored(token.trim());
    this.restart();
  }

  restart() {
    const [, token] = /^#token=(.*)/.exec(location.hash) ?? [];
    if (token) {
      history.replaceState(null, "", location.pathname);
      this.token = stored(token);
    }
    this.session?.abort();
    this.session = null;
    if (!document.hidden) this.run((this.session = new AbortController()));
  }

  async run(session) {
    let timer;
    const stayAlive = () => {
      clearTimeout(timer);
      timer = setTimeout(() => session.abort(), SILENCE_MS);
    };
    stayAlive();
    const failure = await this.follow(session.signal, stayAlive).catch((cause) => cause);
    clearTimeout(timer);
    session.abort();
    if (session !== this.session) return;
    if (failure instanceof Error && !["TypeError", "AbortError"].includes(failure.name))
      console.error(failure);
    if (failure?.status === 401) return this.on.locked(this.token !== "");
    this.on.lost(failure?.status);
    await sleep(RETRY_MS);
    if (session === this.session) this.restart();
  }

  async get(path, signal) {
    const headers = this.token ? { Authorization: `Bearer ${encodeURI(this.token)}` } : {};
    const response = await fetch(path, { headers, signal });
    if (!response.ok) throw response;
    return response;
  }

  async follow(signal, stayAlive) {
    this.on.site(await (await this.get("site", signal)).json());
    const events = await this.get("events?heat=1", signal);
    const relay = async () => {
      for await (const [kind, data] of readEvents(events, stayAlive)) this.on[kind]?.(data);
    };
    const poll = async () => {
      for (; ; await sleep(STATUS_MS))
        this.on.status(await (await this.get("status", signal)).json());
    };
    await Promise.race([relay(), poll()]);
  }
}
