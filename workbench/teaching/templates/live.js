// Saves each field as it is typed, and shows the server's feedback on what is saved.
"use strict";

const PAUSE = 120; // milliseconds without a key, before saving
const RETRY = 1000;

const work = document.getElementById("work");
const place = work?.dataset.place;
const fields = [...(work?.querySelectorAll("[name]") ?? [])];
const unsaved = new Map();
const unchecked = new Set(); // names of fields; null stands for them all
let edits = 0;
let timer;
let syncing = false;
let looking = false;
const undecided = new Set();

const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function report(message, isTrouble = false) {
  const status = document.getElementById("status");
  status.textContent = message;
  status.classList.toggle("trouble", isTrouble);
}

async function call(method, address, body, keepalive = false) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(address, { method, headers, body: JSON.stringify(body), keepalive });
  if (response.ok) return response;
  throw Object.assign(new Error(await response.text()), { status: response.status });
}

// The server is away or busy, rather than against it.
const mayPass = (error) => error.status === undefined || error.status === 503;

function fit(field) {
  field.dataset.rows ??= field.rows;
  field.rows = Math.max(field.dataset.rows, field.value.split("\n").length);
}

function show(feedback) {
  for (const [name, { html, grade }] of Object.entries(feedback)) {
    const box = document.getElementById(`${name}-feedback`);
    if (!box) continue;
    if (box.shown !== html) box.innerHTML = box.shown = html; // typeset and escaped by the server
    box.dataset.grade = grade;
    box.setAttribute("aria-busy", false);
  }
}

async function save() {
  const sent = new Map(unsaved);
  await call("PUT", `${place}/work`, Object.fromEntries(sent));
  for (const [name, text] of sent) {
    if (unsaved.get(name) === text) unsaved.delete(name);
    if (name !== "name") unchecked.add(name);
  }
  if (!unsaved.size) report("Saved");
}

async function check(field, thorough) {
  const asked = edits;
  const feedback = await (await call("POST", `${place}/feedback`, { field, thorough })).json();
  if (asked !== edits) return false;
  show(feedback);
  for (const [name, { grade }] of Object.entries(feedback)) {
    if (grade === "undecided" && !thorough) undecided.add(name);
  }
  return true;
}

// One request at a time, so that an older text never overwrites a newer one.
async function sync() {
  if (syncing) return;
  syncing = true;
  while (unsaved.size || unchecked.size) {
    const [field] = unchecked;
    try {
      if (unsaved.size) await save();
      else if (await check(field, false)) unchecked.delete(field);
    } catch (error) {
      const cause = error.status ? error.message : "The server does not answer. Trying again.";
      report(`${unsaved.size ? "Not saved" : "Saved, but not checked"}. ${cause}`, true);
      if (!mayPass(error)) break;
      await wait(RETRY);
      if (!unsaved.size) report("Saved");
    }
  }
  syncing = false;
  lookCloser();
}

// What a quick check leaves undecided gets a long one, beside the typing.
async function lookCloser() {
  if (looking) return;
  looking = true;
  for (const field of undecided) {
    await wait(RETRY);
    undecided.delete(field);
    if (document.getElementById(`${field}-feedback`)?.dataset.grade !== "undecided") continue;
    const isShown = await check(field, true).catch((error) => !mayPass(error));
    if (!isShown) undecided.add(field);
  }
  looking = false;
}

function edited({ target: field }) {
  edits += 1;
  unsaved.set(field.name, field.value);
  if (field.rows) fit(field);
  report("Saving…");
  const box = document.getElementById(`${place === "pad" ? "lines" : field.name}-feedback`);
  box?.setAttribute("aria-busy", true);
  clearTimeout(timer);
  timer = setTimeout(sync, PAUSE);
}

async function start() {
  for (const field of fields) field.readOnly = true;
  const saved = await (await call("GET", `${place}/work`)).json();
  for (const field of fields) {
    field.value = saved[field.name] ?? "";
    field.readOnly = false;
    if (field.rows) fit(field);
  }
  work.addEventListener("input", edited);
  addEventListener("pagehide", () => unsaved.size && call("PUT", `${place}/work`, Object.fromEntries(unsaved), true));
  unchecked.add(null);
  await sync();
}

async function download() {
  if (unsaved.size) await save();
  while (syncing) await wait(PAUSE);
  const file = await (await call("GET", "pad/scratch.py")).blob();
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "scratch.py" }).click();
}

async function become(code) {
  if (unsaved.size) await save();
  await call("POST", "student", { code });
  location.reload();
}

function on(id, event, action) {
  document.getElementById(id)?.addEventListener(event, (happening) => {
    happening.preventDefault();
    action().catch((error) => report(error.message, true));
  });
}

on("download", "click", download);
on("switch", "submit", () => become(document.getElementById("other-code").value));
on("leave", "click", () => become(""));
if (work) start().catch((error) => report(`Your work could not be loaded. ${error.message}`, true));
