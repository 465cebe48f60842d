"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const filters = document.getElementById("filters");
const MOST_OPENED = 5;

const suites = all(".suite").map((element) => ({
  element,
  requirements: all(".requirement", element).map((requirement) => {
    const heading = `${requirement.id} ${requirement.querySelector(".statement").textContent}`;
    const results = all(".result", requirement).map((result) => ({
      element: result,
      words: `${heading} ${result.firstElementChild.textContent} ${result.dataset.message}`.toLowerCase(),
    }));
    return { element: requirement, results };
  }),
}));

function filter() {
  const chosen = new FormData(filters);
  const words = chosen.get("words").toLowerCase().split(/\s+/).filter(Boolean);
  const outcomes = chosen.getAll("outcome");
  const allows = (name, element) => ["", element.dataset[name]].includes(chosen.get(name));
  let shown = 0;
  let total = 0;
  for (const suite of suites) {
    for (const requirement of suite.requirements) {
      for (const { element, words: text } of requirement.results) {
        element.hidden = !(
          allows("suite", suite.element) &&
          allows("subject", element) &&
          (!outcomes.length || outcomes.includes(element.dataset.outcome)) &&
          words.every((word) => text.includes(word))
        );
        shown += !element.hidden;
        total += 1;
      }
      requirement.element.hidden = requirement.results.every(({ element }) => element.hidden);
    }
    suite.element.hidden = suite.requirements.every(({ element }) => element.hidden);
  }
  const left = all(".requirement:not([hidden])");
  for (const requirement of left) requirement.open = shown < total && left.length <= MOST_OPENED;
  filters.querySelector("output").value = `${shown} of ${total} results`;
}

function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target) return;
  if (target.closest("[hidden]")) {
    filters.reset();
    filter();
  }
  for (let part = target.closest("details"); part; part = part.parentElement.closest("details")) part.open = true;
  target.scrollIntoView();
}

async function copy(button) {
  const code = button.previousElementSibling;
  // The selection is what is left to do by hand where the clipboard is refused, as over plain HTTP.
  getSelection().selectAllChildren(code);
  await navigator.clipboard?.writeText(code.textContent);
}

filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
filters.querySelector("[type=reset]").addEventListener("click", () => {
  filters.reset();
  filter();
});
document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  if (link) reveal(link.hash);
  if (target.matches(".copy")) copy(target);
});
addEventListener("hashchange", () => reveal(location.hash));
document.body.classList.add("has-script");
filter();
reveal(location.hash);
