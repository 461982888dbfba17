// Shows the list or one attempt, as the address says, and answers the keyboard.

const overview = document.getElementById("overview");
const attemptView = document.getElementById("attempt");
let attemptList;
let openId = null;
let latestShowing = 0;

function rowLinks() {
  return [...document.querySelectorAll("#list a[data-id]")];
}

function attemptBar(row) {
  const { matches } = attemptList;
  const index = matches.indexOf(row);
  const step = (label, by, rel) => {
    const to = index >= 0 && matches[index + by];
    return html("a", { href: to && addressWith({ attempt: to.id }), rel }, label);
  };
  const back = addressWith({ attempt: null, page: attemptList.pageOf(index) });
  const place = index >= 0 && `${index + 1} of ${matches.length}`;
  const steps = [step("Previous", -1, "prev"), place, step("Next", 1, "next")];
  return html(
    "div",
    { class: "bar" },
    html("a", { href: back, rel: "up" }, "← Results and list"),
    html("nav", { "aria-label": `${NOUN}s` }, steps),
  );
}

async function showAttempt(id) {
  const showing = latestShowing;
  const row = attemptList.rows.find((each) => each.id === id);
  const content = row
    ? await renderAttempt(row, attemptList.labels(row))
    : html("p", { class: "notice" }, `This report has no ${NOUN} ${id}.`);
  if (showing !== latestShowing) return; // the reader has moved on meanwhile
  attemptView.replaceChildren(attemptBar(row), content);
  attemptView.dataset.id = openId = id;
  [overview.hidden, attemptView.hidden] = [true, false];
  attemptView.focus();
  scrollTo(0, 0);
}

function showList(state, scrolls) {
  const turning = document.activeElement.closest("#list nav a")?.rel;
  attemptList.draw(state);
  [overview.hidden, attemptView.hidden] = [false, true];
  attemptView.replaceChildren();
  delete attemptView.dataset.id;
  const cameFrom = rowLinks().find((link) => link.dataset.id === openId);
  if (scrolls) document.getElementById("attempts").scrollIntoView();
  (cameFrom ?? document.querySelector(`#list a[rel="${turning}"]`))?.focus();
  openId = null;
}

async function show({ scrolls }) {
  latestShowing += 1;
  const state = readState();
  attemptList.filter(state);
  if (state.has("attempt")) await showAttempt(state.get("attempt"));
  else showList(state, scrolls);
}

function moveInList(by) {
  const links = rowLinks();
  const at = links.indexOf(document.activeElement);
  const next = links[at < 0 ? 0 : at + by];
  if (next) next.focus();
  else document.querySelector(`#list a[rel="${by > 0 ? "next" : "prev"}"]`)?.click();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const follow = (rel) => () => attemptView.querySelector(`.bar a[rel="${rel}"]`).click();
  let actions = { j: follow("next"), k: follow("prev"), Escape: follow("up") };
  if (event.target === attemptList.search) {
    actions = { Enter: () => moveInList(1), ArrowDown: () => moveInList(1) };
  } else if (event.target.matches("select")) {
    actions = {};
  } else if (attemptView.hidden) {
    const search = () => attemptList.search.focus();
    actions = { j: () => moveInList(1), k: () => moveInList(-1), "/": search };
  }
  if (Object.hasOwn(actions, event.key)) {
    event.preventDefault();
    actions[event.key]();
  }
}

async function startReport() {
  // Typing in the search box must not fill the browser's history.
  attemptList = new AttemptList(await fetchValue("listing", 0), (changes) => {
    history.replaceState(null, "", addressWith(changes));
    show({ scrolls: false });
  });
  addEventListener("hashchange", () => show({ scrolls: location.hash !== "" }));
  addEventListener("keydown", onKey);
  document.getElementById("list").addEventListener("click", ({ target }) => {
    if (!target.closest("a") && getSelection().isCollapsed) {
      target.closest("tr")?.querySelector("a")?.click();
    }
  });
  await show({ scrolls: location.hash !== "" });
}
