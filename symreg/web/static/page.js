"use strict";
// The server writes all markup, with users' text escaped. This script sends the forms and typesets the replies.

const words = document.body.dataset;
const byId = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const values = (form) => Object.fromEntries(new FormData(form));
const notice = (text) => ({error: text, html: element("p", {textContent: text}).outerHTML});
const typesetting = {throwOnError: false, strict: false, trust: false};
const [checkForm, deriveForm] = document.forms;

async function post(job, fields) {
  const body = new Blob([JSON.stringify(fields)], {type: "application/json"});
  if (body.size > Number(words.limit)) return notice(words.tooLarge);
  try {
    return await (await fetch(`api/${job}?lang=${document.documentElement.lang}`, {method: "POST", body})).json();
  } catch {
    return notice(words.offline);
  }
}

// One request of a kind is under way at a time, and only the newest is ever shown.
// Asking with no fields forgets what was asked.
function channel(job, receive) {
  let newest = null;
  let isBusy = false;
  return async (fields = null) => {
    newest = fields;
    if (isBusy) return;
    isBusy = true;
    let sent, reply;
    while (newest && newest !== sent) reply = await post(job, (sent = newest));
    isBusy = false;
    if (newest) receive(reply, newest);
  };
}

function show(place, reply = {html: ""}) {
  place.innerHTML = reply.html;
  place.classList.toggle("fault", Boolean(reply.error));
  for (const formula of place.querySelectorAll(".math"))
    katex.render(formula.textContent, formula, {...typesetting, macros: {"\\arraystretch": "1.25"}});
  for (const wide of place.querySelectorAll(".line, .table"))
    if (wide.scrollWidth > wide.clientWidth + 2) wide.tabIndex = 0; // so that arrow keys can scroll it
}

function showWorking(place) {
  show(place, {html: element("p", {className: "help working", textContent: words.working}).outerHTML});
}

// Check

const askVerdict = channel("check", (reply) => {
  show(byId("verdict"), reply);
  byId("verdict").scrollIntoView({block: "nearest"});
});
const askPreview = channel("preview", (reply) => show(byId("preview"), reply));
const askOutline = channel("outline", (reply) => {
  show(byId("statement"), reply);
  if (reply.error) return byId("targets").replaceChildren();
  const {target} = checkForm.elements;
  const names = reply.targets.map(({name}) => name);
  byId("targets").replaceChildren(...reply.targets.map(targetButton));
  // A result picked for another problem gives way; a target that was typed stays.
  if (!target.value || (target.value === target.dataset.picked && !names.includes(target.value)))
    pickTarget(names[0] ?? "");
  markTarget();
});

function targetButton({name, html}) {
  const button = element("button", {type: "button", value: name, onclick: () => pickTarget(name)});
  show(button, {html});
  return button;
}

function pickTarget(name) {
  const {target} = checkForm.elements;
  const isNew = target.value !== name;
  target.value = target.dataset.picked = name;
  if (isNew) target.dispatchEvent(new Event("input", {bubbles: true}));
}

function markTarget() {
  const {target} = checkForm.elements;
  for (const button of byId("targets").children) {
    button.setAttribute("aria-pressed", button.value === target.value);
    if (button.value === target.value) target.dataset.picked = target.value;
  }
}

checkForm.addEventListener("input", ({target: changed}) => {
  const fields = values(checkForm);
  const {problem, table, answer} = fields;
  askVerdict(); // a verdict never stands beside an answer that it is not about
  show(byId("verdict"));
  markTarget();
  if (!["answer", "target"].includes(changed.name)) askOutline(problem.trim() ? {problem, table} : null);
  askPreview(problem.trim() && answer.trim() ? fields : null);
  if (!problem.trim()) [byId("statement"), byId("targets")].forEach((place) => show(place));
  if (!problem.trim() || !answer.trim()) show(byId("preview"));
});

checkForm.addEventListener("submit", () => {
  showWorking(byId("verdict"));
  askVerdict(values(checkForm));
});

// Derive

const askFit = channel("fit", (reply) => {
  byId("plots").replaceChildren(...(reply.plots ?? []).map((plot) => element("img", plot)));
  show(byId("summary"), reply);
});
const askSteps = channel("derive", (reply, fields) => {
  show(byId("steps"), reply);
  byId("status").textContent = reply.error ?? words.derived;
  byId("status").classList.add("unseen");
  byId("latex").value = reply.latex ?? "";
  byId("copy").hidden = byId("source").hidden = Boolean(reply.error);
  const output = byId("steps").parentElement;
  if (output.offsetLeft === deriveForm.offsetLeft) output.scrollIntoView(); // on a phone it is below
  else scrollTo(0, 0);
  if (reply.error || !fields.table.trim()) return;
  byId("fitted").hidden = false;
  showWorking(byId("summary"));
  askFit(fields);
});

deriveForm.addEventListener("submit", () => {
  askFit();
  byId("copy").hidden = byId("source").hidden = byId("fitted").hidden = true;
  byId("plots").replaceChildren();
  byId("status").textContent = "";
  showWorking(byId("steps"));
  askSteps(values(deriveForm));
});

byId("copy").addEventListener("click", async () => {
  byId("status").classList.remove("unseen");
  try {
    await navigator.clipboard.writeText(byId("latex").value);
    byId("status").textContent = words.copied;
  } catch { // over plain HTTP, only localhost has a clipboard
    byId("source").open = true;
    byId("latex").select();
    byId("status").textContent = words.copyYourself;
  }
});

// Both forms. What was typed survives a reload and a change of language.

function fill(form, fields) {
  for (const name in values(form)) form.elements[name].value = fields[name] ?? "";
  form.querySelector("details").open = form === deriveForm || Boolean(fields.table);
  form.dispatchEvent(new Event("input"));
}

for (const form of document.forms) {
  const key = form.parentElement.id;
  const picker = form.querySelector("select");
  form.addEventListener("submit", (event) => event.preventDefault());
  picker.addEventListener("input", () => {
    if (picker.value) form.elements.problem.value = picker.value;
  });
  form.addEventListener("input", () => {
    picker.value = form.elements.problem.value;
    if (picker.selectedIndex < 0) picker.value = "";
    remember(key, values(form));
  });
  form.addEventListener("keydown", (event) => {
    const sends = event.ctrlKey || event.metaKey || (event.target.name === "answer" && !event.shiftKey);
    if (event.key !== "Enter" || !sends || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  for (const button of form.querySelectorAll("[data-example]"))
    button.addEventListener("click", () => {
      fill(form, JSON.parse(button.dataset.example));
      form.requestSubmit();
    });
  fill(form, recall(key) ?? values(form));
}

function remember(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {} // storage may be full or forbidden
}

function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

// Tabs

const tabs = [...document.querySelectorAll("[role=tab]")];

function openTab(chosen) {
  tabs.forEach((tab, at) => {
    tab.setAttribute("aria-selected", at === chosen);
    tab.tabIndex = at === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = at !== chosen;
  });
  remember("tab", chosen);
}

tabs.forEach((tab, at) => {
  tab.addEventListener("click", () => openTab(at));
  tab.addEventListener("keydown", ({key}) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    openTab(1 - at);
    tabs[1 - at].focus();
  });
});
openTab(recall("tab") ?? 0);
