// Rewords Streamlit's own controls. A phrase applies only in its own place, so that users' text is left as it is.

const PLACES = {
  uploader: "[data-testid=stFileUploaderDropzone]",
  field: "[data-testid=InputInstructions]",
  choices: "[data-testid=stSelectboxVirtualDropdown], [data-testid=stMultiSelectDropdown]",
  date: "[data-testid=stDateInputField], [data-testid=stDateInputQuickSelect]",
  menu: "[data-testid=stMainMenuPopover]",
  toolbar: "[data-testid=stElementToolbar], [data-testid=stTooltipContent]",
  column: "[data-testid=stDataFrameColumnMenu]",
}

const reworded = new WeakMap() // by node: what Streamlit wrote, and what stands there instead
const observer = new MutationObserver(rewordAll)
let phrases = {}

export default function ({ data }) {
  document.documentElement.lang = data.language
  phrases = Object.groupBy(data.phrases, ([place]) => place)
  observer.disconnect()
  if (data.phrases.length) observer.observe(document.body, { childList: true, characterData: true, subtree: true })
  rewordAll()
}

function rewordAll() {
  for (const [place, selector] of Object.entries(PLACES)) {
    for (const element of document.querySelectorAll(selector)) {
      for (const node of wordsIn(element)) reword(node, phrases[place] ?? [])
    }
  }
  observer.takeRecords() // its own changes
}

/** Text nodes and labels. Only their values change, so React still finds every node that it made. */
function* wordsIn(element) {
  if (element.dataset?.testid === "stFileChipName") return
  if (element.hasAttribute("aria-label")) yield element.getAttributeNode("aria-label")
  for (const child of element.childNodes) {
    if (child.nodeType === Node.TEXT_NODE) yield child
    else if (child.nodeType === Node.ELEMENT_NODE) yield* wordsIn(child)
  }
}

function reword(node, known) {
  const earlier = reworded.get(node)
  const english = earlier?.shown === node.nodeValue ? earlier.english : node.nodeValue
  const shown = known.map(([, from, to]) => fitted(english, from, to)).find(Boolean) ?? english
  if (shown === node.nodeValue) return
  reworded.set(node, { english, shown })
  node.nodeValue = shown
}

function fitted(text, from, to) {
  const [start, end] = from.split("{value}")
  if (end === undefined) return text === from && to
  const value = text.startsWith(start) && text.endsWith(end) && text.slice(start.length, text.length - end.length)
  return value && to.replace("{value}", () => value)
}
