// The component's entry point: mounts the desk, or the bare view, and hands it the keyboard.
import { Desk } from "./desk.js"
import { el } from "./dom.js"
import { View } from "./view.js"

const styles = new CSSStyleSheet()
styles.replaceSync(await (await fetch(new URL("screen.css", import.meta.url))).text())

const mounted = new WeakMap()
const REPEATS = new Set(["j", "k", "arrowdown", "arrowup"]) // a held A must not approve the queue

export default function ({ parentElement, data, setStateValue }) {
  if (!mounted.has(parentElement)) mounted.set(parentElement, mount(parentElement, "queue" in data))
  const screen = mounted.get(parentElement)
  screen.update(data, setStateValue)
  // Streamlit also calls this for a run that a newer one overtook, while the screen is still in use.
  return () => setTimeout(() => parentElement.isConnected || screen.unmount())
}

function mount(parent, canRule) {
  const root = el(canRule ? "div.screen.desk" : "div.screen", { tabindex: -1 })
  parent.adoptedStyleSheets = [styles]
  parent.append(root)
  // A click must not move the focus to a button, or the next Enter would press it again.
  root.addEventListener("mousedown", (event) => event.target.closest("button, summary") && event.preventDefault())
  const owner = canRule ? new Desk(root) : new View(root)
  const listening = new AbortController()
  const options = { capture: true, signal: listening.signal }
  window.addEventListener("keydown", (event) => onKey(event, owner, root), options)
  for (const type of canRule ? ["keydown", "pointerdown", "wheel"] : []) {
    // After the handlers: a key that rules needs no renewal.
    window.addEventListener(type, () => setTimeout(() => owner.channel.renew()), options)
  }
  const clock = canRule && setInterval(() => owner.tick(), 1000)
  return {
    update(data, setStateValue) {
      if (canRule) return owner.update(data, setStateValue)
      owner.open(data.draft)
      owner.draw(data.draft, data.words, data.draft)
    },
    unmount() {
      listening.abort()
      clearInterval(clock)
      root.remove()
    },
  }
}

function onKey(event, owner, root) {
  const target = event.composedPath()[0]
  if (owner.dialog?.open) return event.stopPropagation()
  if (event.isComposing || target.closest?.("[role=dialog], [role=listbox], [role=menu]")) return
  if (target.matches?.("input, textarea, select")) {
    if (!root.contains(target)) return
    // Streamlit cannot see into the component, and would take a typed R for its own shortcut.
    event.stopPropagation()
    if (owner.keyInField(target, event)) event.preventDefault()
    return
  }
  // With a Chinese input method on, the key has no name but still has its place.
  const key = event.key === "Process" ? event.code.replace("Key", "").toLowerCase() : event.key.toLowerCase()
  const action = owner.keys()[key]
  const hasModifier = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "enter")
  if (!action || hasModifier || (key === "enter" && target.matches?.("a, button, summary"))) return
  event.preventDefault()
  event.stopPropagation()
  if (!event.repeat || REPEATS.has(key)) action()
}
