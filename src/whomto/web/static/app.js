// Every page works without this. It saves reloads, and so keeps the reader's place and the files that were chosen.
"use strict";

const announce = (text) => (document.getElementById("announcer").textContent = text);

/** The page or part of a page that the server answers with, an error's page included. */
async function load(url, options) {
  const response = await fetch(url, options);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function complain(form, text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice error", textContent: text });
  notice.setAttribute("role", "alert");
  notice.dataset.complaint = "";
  (form.closest(".card") ?? form).append(notice);
}

// A form with data-swap="ID" is sent in the background, and the element with that id in the answer takes the place
// of the one here. With data-whole="ID", an answer that has that element replaces the page's content instead.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  const old = document.getElementById(form.dataset.swap);
  if (!old) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const body = new FormData(form, event.submitter);
  body.set("in_place", "true");
  form.ariaBusy = "true";
  document.querySelector("[data-complaint]")?.remove();
  try {
    const page = await load(form.action, {
      method: "POST",
      body: form.enctype === "multipart/form-data" ? body : new URLSearchParams(body),
    });
    const id = [form.dataset.whole, old.id].find((id) => id && page.getElementById(id));
    if (!id) {
      const said = [...page.querySelectorAll("main p:not(:has(.button))")].map((line) => line.textContent).join("\n");
      return complain(form, said || "That did not work. Reload the page and try again.");
    }
    const fresh = page.getElementById(id);
    keepDrafts(old, fresh, form);
    if (id === old.id) old.replaceWith(fresh);
    else document.querySelector("main").replaceChildren(...page.querySelector("main").children);
    fresh.querySelector("[data-focus]")?.focus({ preventScroll: "stay" in fresh.dataset });
    announce(fresh.querySelector("[data-announce]")?.textContent ?? "");
    follow();
  } catch {
    complain(form, "The server could not be reached, so this may not have been saved. Try again.");
  } finally {
    form.ariaBusy = null;
  }
});

// The filters lie over the list, so they close when one turns to something else.
for (const type of ["click", "keyup"]) {
  document.addEventListener(type, (event) => {
    const filters = document.querySelector(".filters[open]");
    if (event.key === "Escape") filters?.querySelector("summary").focus();
    if (filters && (event.key === "Escape" || !filters.contains(event.target))) filters.open = false;
  });
}

for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    const field = event.target.closest?.(".drop")?.control;
    if (!field) return;
    event.preventDefault();
    if (type !== "drop") return;
    field.files = event.dataTransfer.files;
    field.dispatchEvent(new Event("change", { bubbles: true }));
  });
}

// A question about some files does not apply to others.
document.addEventListener("change", ({ target }) => {
  if (target.type === "file") document.getElementById(target.form.dataset.swap)?.replaceChildren();
});

/** A comment that is being typed outlives an answer on the same card. */
function keepDrafts(old, fresh, sent) {
  const [draft, next] = [old, fresh].map((element) => element.querySelector("textarea"));
  if (draft && next && draft.form !== sent && draft.value !== draft.defaultValue) {
    next.value = draft.value;
    next.closest("details").open = true;
  }
}

// An element with data-follow="URL" shows running work. It is fetched from there until the work ends.
let timer;
function follow() {
  clearTimeout(timer);
  const old = document.querySelector("[data-follow]");
  if (!old) return;
  timer = setTimeout(async () => {
    const fresh = (await load(old.dataset.follow).catch(() => null))?.getElementById(old.id);
    if (fresh) {
      old.replaceWith(fresh);
      if (!fresh.dataset.follow) announce(fresh.querySelector("[data-announce]")?.textContent ?? "");
    }
    follow();
  }, 1000);
}
follow();
