/**
 * What runs in the browser. It is kept as text so that no bundler can change it, and its hash is the only script that
 * the page's policy allows. Without it, all but passkeys and live updates still works.
 */

/** Writes times in the reader's zone, and deadlines by the server's clock. */
const times = `
let clockError = 0;
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const relative = new Intl.RelativeTimeFormat("en");

function showTimes() {
  for (const time of document.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const left = Math.max(0, (at - Date.now() + clockError) / 1000);
    const units = Object.entries({ day: 86400, hour: 3600, minute: 60 });
    const [unit, size] = units.find(([, size]) => left >= 2 * size) ?? ["second", 1];
    const text = time.className === "deadline" ? relative.format(Math.floor(left / size), unit) : moment.format(at);
    if (time.textContent !== text) time.textContent = text;
  }
}
`;

/** New cards go below all others, and a card that changes keeps its size, so no button ever moves. */
const updates = `
const main = document.querySelector("main");
const questions = document.querySelector("#questions");
const title = document.title;

// A click that was meant for something else, or another window, must not land on a yes that has just appeared.
function holdBack(root) {
  for (const button of root.querySelectorAll("button.yes")) {
    button.ariaDisabled = "true";
    clearTimeout(button.timer);
    button.timer = setTimeout(() => (button.ariaDisabled = null), 700);
  }
}

// Text can wrap otherwise after a change, so the parts that change keep the height that they have at this width.
const changingParts = [".state", ".countersign-answer", ".expiry"];
function fixHeights(root) {
  const parts = [...root.querySelectorAll(changingParts.join())];
  for (const part of parts) part.style.height = "";
  const heights = parts.map((part) => part.getBoundingClientRect().height);
  for (const [index, part] of parts.entries()) part.style.height = heights[index] + "px";
}

async function get(address) {
  const response = await fetch(address, { redirect: "error", signal: AbortSignal.timeout(30000) });
  if (!response.ok) throw Object.assign(new Error(response.statusText), { status: response.status });
  clockError = Date.now() - (Date.parse(response.headers.get("date")) || Date.now());
  return response;
}

async function getFragment(address) {
  const template = document.createElement("template");
  template.innerHTML = await (await get(address)).text();
  return template.content;
}

async function add(source) {
  const card = (await getFragment(source)).firstElementChild;
  holdBack(card);
  questions.append(card);
  showTimes();
  fixHeights(card);
  document.querySelector("#news").textContent = "New question: " + card.ariaLabel;
}

async function update(card) {
  const fresh = await getFragment(card.dataset.source + "&as=update");
  const { version } = fresh.firstElementChild.dataset;
  if (version === card.dataset.version) return;
  card.dataset.version = version;
  for (const selector of changingParts) {
    const [part, next] = [card.querySelector(selector), fresh.querySelector(selector)];
    if (!part) continue;
    if (next) Object.assign(part, { className: next.className, innerHTML: next.innerHTML });
    else part.style.visibility = "hidden";
  }
  const state = card.querySelector(".state strong").textContent;
  const form = card.querySelector("form");
  if (form && form.dataset.kind !== fresh.querySelector("form")?.dataset.kind) {
    Object.assign(form.querySelector("fieldset"), { disabled: true, inert: true });
    form.querySelector(".problem").textContent = state;
  }
  document.querySelector(".timeline")?.replaceWith(fresh.querySelector(".timeline"));
  document.querySelector("#news").textContent = state + ": " + card.ariaLabel;
}

async function refresh() {
  const { calls, hasMore, isComplete } = await (await get(main.dataset.open)).json();
  const awaited = calls.filter((call) => call.isAwaited).length;
  const count = hasMore ? awaited + "+" : String(awaited || "");
  document.querySelector("#count").textContent = count;
  document.title = (count && "(" + count + ") ") + title;

  const versions = new Map(calls.map(({ source, version }) => [source, version]));
  const changed = [];
  for (const card of document.querySelectorAll(".card[data-source]")) {
    const { source, version } = card.dataset;
    if (version && version !== versions.get(source)) changed.push(card);
    versions.delete(source);
  }
  if (questions) for (const source of versions.keys()) await add(source);
  await Promise.all(changed.map(update));
  if (!isComplete) throw new Error("a gate cannot be read");
}

async function watch() {
  const connection = document.querySelector("#connection");
  for (;;) {
    try {
      await refresh();
      connection.textContent = "";
    } catch ({ status }) {
      const cause = status === 401 ? "You are no longer logged in." : "Trying again.";
      connection.textContent = "This page may be out of date. " + cause;
    }
    showTimes();
    await new Promise((resolve) => setTimeout(resolve, 1500));
  }
}

showTimes();
holdBack(document);
fixHeights(document);
let width = innerWidth;
addEventListener("resize", () => {
  if (width !== innerWidth) fixHeights(document);
  width = innerWidth;
});
for (const type of ["focus", "visibilitychange"]) addEventListener(type, () => holdBack(document));
document.addEventListener("click", (event) => event.target.ariaDisabled && event.preventDefault());
watch();
`;

/** A button with a challenge signs it, and one with a user makes a key, before its form is sent. */
const passkeys = `
const bytesOf = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
const textOf = (buffer) =>
  btoa(String.fromCharCode(...new Uint8Array(buffer))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
const credentialsOf = (keys) => keys.split(" ").filter(Boolean).map((id) => ({ type: "public-key", id: bytesOf(id) }));

async function sign({ challenge, keys }) {
  const { id, response } = await navigator.credentials.get({
    publicKey: { challenge: bytesOf(challenge), allowCredentials: credentialsOf(keys), userVerification: "required" },
  });
  const signature = { credentialId: id };
  for (const part of ["authenticatorData", "clientDataJSON", "signature"]) signature[part] = textOf(response[part]);
  return { signature: JSON.stringify(signature) };
}

async function makeKey({ user, name, keys }) {
  const { id, response } = await navigator.credentials.create({
    publicKey: {
      rp: { name: location.hostname },
      user: { id: bytesOf(user), name, displayName: name },
      // Nothing is concluded from an attestation, so the server has no use for this challenge.
      challenge: crypto.getRandomValues(new Uint8Array(32)),
      pubKeyCredParams: [-7, -8, -257].map((alg) => ({ type: "public-key", alg })),
      // Otherwise a device that has one of these keys would overwrite it.
      excludeCredentials: credentialsOf(keys),
      authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
    },
  });
  return { credential: JSON.stringify({ id, publicKey: textOf(response.getPublicKey()) }) };
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (button?.dataset.keys === undefined) return;
  event.preventDefault();
  try {
    const fields = await (button.dataset.challenge ? sign : makeKey)(button.dataset);
    if (button.name) fields[button.name] = button.value;
    const add = ({ formData }) => Object.entries(fields).forEach(([name, value]) => formData.set(name, value));
    form.addEventListener("formdata", add, { once: true });
    form.submit();
  } catch ({ name }) {
    form.querySelector(".problem").textContent =
      name === "InvalidStateError" ? "This device already has one of your passkeys." : "No passkey was used, so nothing was sent.";
  }
});
`;

export const script = times + updates + passkeys;
