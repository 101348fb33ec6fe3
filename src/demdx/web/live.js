// Posts the form whenever it changes, and puts the server's new answer in place of the old.
const form = document.getElementById("form");
const status = document.getElementById("status");
let busy = false;
let waiting = null;

async function update(button) {
  if (busy) {
    waiting = { button: button ?? waiting?.button };
    return;
  }
  busy = true;
  const body = new URLSearchParams(new FormData(form));
  if (button?.name) body.set(button.name, button.value);
  try {
    const reply = await fetch(form.dataset.update, { method: "POST", body });
    const text = await reply.text();
    if (!reply.ok) throw new Error(text);
    // A panel's controls are replaced too, which would undo a change made meanwhile.
    if (!waiting || button) show(new DOMParser().parseFromString(text, "text/html"));
    status.textContent = "";
  } catch (error) {
    status.textContent = `The answer is out of date. Is demdx serve still running? ${error.message}`;
  }
  form.classList.toggle("stale", Boolean(status.textContent));
  busy = false;
  if (waiting) {
    const next = waiting;
    waiting = null;
    update(next.button);
  }
}

function show(page) {
  const old = document.getElementById("answer");
  const focused = old.contains(document.activeElement) && document.activeElement.id;
  for (const details of old.querySelectorAll("details[id]")) {
    page.getElementById(details.id)?.toggleAttribute("open", details.open);
  }
  const errors = JSON.parse(page.getElementById("errors").dataset.errors);
  old.replaceWith(page.getElementById("answer"));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  for (const field of form.querySelectorAll(".field")) {
    const control = field.querySelector("[name]");
    const error = Object.hasOwn(errors, control.name) ? errors[control.name] : "";
    field.querySelector(".error").textContent = error;
    control.setAttribute("aria-invalid", Boolean(error));
  }
}

function filter(words) {
  for (const group of form.querySelectorAll(".group")) {
    const fields = [...group.querySelectorAll(".field")];
    for (const field of fields) {
      field.hidden = !field.querySelector("label").textContent.toLowerCase().includes(words);
    }
    group.hidden = fields.every((field) => field.hidden);
    group.open = Boolean(words) || group === form.querySelector(".group");
  }
}

form.addEventListener("input", ({ target }) => {
  if (target.id === "find") filter(target.value.trim().toLowerCase());
  else if (!target.matches("select")) update();
});
form.addEventListener("change", ({ target }) => {
  if (target.matches("select") || (target.matches(".field input") && !target.value)) update();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  update(event.submitter);
});
