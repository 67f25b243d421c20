// Keeps a copy of the work in this tab, and hands it back when the server no longer knows the visitor.

const KEY = "fitboard-work";

function ask(event) {
  event.preventDefault();
}

export default function ({ data: { visit, work, at_risk }, setTriggerValue }) {
  let kept = true;
  try {
    const earlier = JSON.parse(sessionStorage.getItem(KEY));
    const returning = earlier && earlier.visit !== visit;
    if (returning && window.fitboardAnswered !== visit) {
      window.fitboardAnswered = visit;
      setTriggerValue("earlier", earlier.work);
    }
    // An earlier visit's copy stays until there is newer work, in case its return is interrupted too.
    if (work || !returning || !earlier.work.copy) sessionStorage.removeItem(KEY);
    if (work) sessionStorage.setItem(KEY, JSON.stringify({ visit, work }));
  } catch {
    kept = !work; // Storage is full, or switched off.
  }
  window.removeEventListener("beforeunload", window.fitboardAsk);
  window.fitboardAsk = ask;
  if (at_risk || !kept) window.addEventListener("beforeunload", ask);
}
