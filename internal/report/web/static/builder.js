// Adds and removes the builder's entries, and shows what the server makes of the form. It knows no rule of a policy.
import {ask, soon} from "./ask.js";

const form = document.getElementById("builder");
const preview = document.getElementById("preview");

// Each field is named for its place in the policy, as in windows[0].start.
function nameFields() {
  for (const list of form.querySelectorAll("[data-list]")) {
    list.querySelectorAll(".entry").forEach((entry, i) => entry.dataset.path = `${list.dataset.list}[${i}]`);
  }
  for (const input of form.querySelectorAll("[data-key]")) {
    const entry = input.closest(".entry");
    input.name = entry ? `${entry.dataset.path}.${input.dataset.key}` : input.dataset.key;
  }
}

function add(button) {
  const list = button.closest("[data-list]");
  const entry = list.querySelector(`template[data-kind=${button.dataset.add}]`).content.firstElementChild.cloneNode(true);
  const name = entry.querySelector("[data-key=name]");
  const taken = [...list.querySelectorAll("[data-key=name]")].map(input => input.value);
  for (let n = 2; taken.includes(name.value); n++) name.value = `${name.defaultValue}-${n}`;

  const tomorrow = new Date(Date.now() + 86_400_000).toLocaleDateString("sv"); // Swedish dates are ISO's
  entry.querySelectorAll("[type=datetime-local]").forEach((input, i) => input.value = `${tomorrow}T${i ? "23:00" : "20:00"}`);
  list.querySelector(".entries").append(entry);
  name.focus();
}

// showProblem puts a problem beside its field or, failing that, in its entry.
function showProblem(problem) {
  const path = problem.dataset.for;
  const within = name => name && (path === name || path.startsWith(name + ".") || path.startsWith(name + "["));
  const input = [...form.elements].findLast(input => within(input.name));
  const entry = [...form.querySelectorAll(".entry")].find(entry => within(entry.dataset.path));
  const place = input?.closest(".field") ?? entry;
  if (!place) return;

  const message = Object.assign(document.createElement("small"), {className: "problem", textContent: problem.lastElementChild.textContent});
  place.append(message);
  place.closest("details")?.setAttribute("open", "");
  input?.setAttribute("aria-invalid", "true");
  const link = problem.querySelector("button");
  link.textContent = [entry?.querySelector("h3"), input && place.firstElementChild].filter(Boolean).map(label => label.lastChild.textContent.trim()).join(" · ");
  link.addEventListener("click", () => (input ?? entry.querySelector("[data-key=name]")).focus());
}

async function update() {
  nameFields();
  const answer = await ask("preview", {method: "POST", body: new URLSearchParams(new FormData(form))});
  if (!answer) return;
  form.querySelectorAll(".problem").forEach(message => message.remove());
  form.querySelectorAll("[aria-invalid]").forEach(input => input.removeAttribute("aria-invalid"));
  if (answer.ok) {
    preview.innerHTML = answer.text; // the server's templates have escaped what was typed
    preview.querySelectorAll("[data-for]").forEach(showProblem);
  } else {
    preview.replaceChildren(Object.assign(document.createElement("p"), {className: "notice bad", textContent: answer.text}));
  }
  preview.removeAttribute("aria-busy");
}

const updateSoon = soon(update);
function changed() {
  preview.setAttribute("aria-busy", "true"); // until then there is no copying what is out of date
  updateSoon();
}

form.addEventListener("input", changed);
form.addEventListener("submit", event => event.preventDefault());
form.addEventListener("click", ({target}) => {
  if (target.matches("[data-add]")) {
    add(target);
  } else if (target.matches("[data-remove]")) {
    target.closest("[data-list]").querySelector("[data-add]").focus();
    target.closest(".entry").remove();
  } else {
    return;
  }
  nameFields();
  changed();
});

preview.addEventListener("click", ({target}) => {
  if (!target.matches("[data-copy]") || preview.hasAttribute("aria-busy")) return;
  getSelection().selectAllChildren(document.getElementById("yaml"));
  // navigator.clipboard is missing on plain HTTP, which is how a cluster often serves this page.
  if (document.execCommand("copy")) {
    getSelection().removeAllRanges();
    target.textContent = target.dataset.copy;
  }
});

document.getElementById("zones").append(...["UTC", ...Intl.supportedValuesOf("timeZone")].map(zone => new Option(zone)));
setInterval(() => document.getElementById("offline").hidden || update(), 5000);
changed();
