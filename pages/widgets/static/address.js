// Keeps the project, language and name in the address, and the Back button working.

// Streamlit adds two history entries when it opens another page: the old page with the new filters, then the new page.
// So of the entries that follow one click or key, only the last is kept.
const push = history.pushState.bind(history)
let hasActed = true
for (const type of ["pointerdown", "click", "keydown"]) addEventListener(type, () => (hasActed = true), { capture: true })
history.pushState = (...entry) => {
  if (hasActed) push(...entry)
  else history.replaceState(...entry)
  hasActed = false
}

// Not through `st.query_params`, which would add a history entry on every page.
export default function ({ data }) {
  const url = new URL(location)
  for (const [name, value] of Object.entries(data.remembered)) {
    if (value) url.searchParams.set(name, value)
    else url.searchParams.delete(name)
  }
  history.replaceState(history.state, "", url)
}
