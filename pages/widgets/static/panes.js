// The draft and critique panes, and the row of scores.
import { diff } from "./diff.js"
import { codePoints, el, format, keyButton, pieces } from "./dom.js"
import { ICONS, votes } from "./models.js"

const FIRST = { contradicted: 0, unverified: 1, supported: 2 }

/** Positions of the findings, the doubtful ones first. */
export const inOrder = (findings) => [...findings.keys()].sort((a, b) => FIRST[findings[a].verdict] - FIRST[findings[b].verdict])

export function markedDraft(draft, selected, marks, select) {
  const characters = codePoints(draft.answer)
  const faults = draft.findings.flatMap((finding) => finding.faults).map(({ span }) => ({ span, tag: "fault" }))
  const unmatched = draft.findings.flatMap((finding) => finding.unmatched).map((span) => ({ span, tag: "unmatched" }))
  const unsure = draft.unsure.map((span) => ({ span, tag: "unsure" }))
  const inner = [...faults, ...unmatched, ...unsure, ...marks.missed.map((span) => ({ span, tag: "missed" }))]
  const text = (start, end) => pieces(characters, inner, start, end)
    .map(({ text, over }) => (over.length ? el(`span.${over.map((range) => range.tag).join(".")}`, {}, text) : text))
  const nodes = []
  let at = 0
  draft.findings.forEach(({ span, verdict }, position) => {
    if (!span) return
    // The number and icon are drawn by CSS, so the pane's text is the answer's and a selection gives true offsets.
    const attributes = { "data-tag": `${position + 1} ${ICONS[verdict]}`, "aria-current": position === selected, onclick: () => select(position) }
    const overruled = marks.overruled.includes(position) ? "overruled" : ""
    nodes.push(text(at, span[0]), el(`span.claim.${verdict}.${overruled}`, attributes, text(...span)))
    at = span[1]
  })
  return [nodes, text(at, characters.length)]
}

/** `act` is absent where the screen only shows. */
export function critique(draft, selected, marks, words, select, act) {
  const characters = codePoints(draft.answer)
  const card = (position) => {
    const finding = draft.findings[position]
    const { verdict, span } = finding
    const isSelected = position === selected
    const isOverruled = marks.overruled.includes(position)
    const claim = span ? characters.slice(...span).join("") : words.whole_draft
    const head = el("div.head", {}, el("b", {}, `${position + 1} ${ICONS[verdict]} ${words[verdict]}`),
      verdict === "supported" ? el("span.excerpt", {}, claim) : el("span", {}, finding.kind),
      isOverruled && el("span.fact", {}, words.overruled))
    const attributes = { "aria-current": isSelected, onclick: () => select(position) }
    if (verdict === "supported" && !isSelected && !finding.invented.length) return el("li.card.supported", attributes, head)
    const byFault = finding.faults.filter((fault) => fault.replacement !== null).map((fault) =>
      el("span", {}, el("del", {}, characters.slice(...fault.span).join("")), " → ", el("ins", {}, fault.replacement)))
    const edits = finding.is_rewrite ? [el("span", {}, diff(claim, finding.fix))] : byFault
    return el(`li.card.${verdict}`, attributes, head, el("p", {}, finding.note), edits.length > 0 && el("p.edits", {}, edits),
      votes(finding, isSelected, words),
      act && isSelected && el("div.buttons", {},
        finding.fix !== null && keyButton("F", words.apply_fix, act.fix),
        keyButton("O", isOverruled ? words.withdraw : verdict === "supported" ? words.overrule_supported : words.overrule, act.overrule)))
  }
  const missed = marks.missed.map((span) => el("li.card.contradicted", {},
    el("div.head", {}, el("b", {}, `⚑ ${words.missed}`), el("span.excerpt", {}, characters.slice(...span).join("")),
      act && keyButton(null, words.remove, () => act.unmark(span)))))
  const order = inOrder(draft.findings)
  const doubtful = order.filter((position) => draft.findings[position].verdict !== "supported")
  const supported = order.slice(doubtful.length)
  const isOpen = !doubtful.length || supported.some((position) => position === selected || marks.overruled.includes(position))
  return [
    el("ul", {}, missed, doubtful.map(card)),
    supported.length > 0 && el("details", { open: isOpen },
      el("summary", {}, format(words.supported_count, { count: supported.length })), el("ul", {}, supported.map(card))),
    draft.lessons?.length > 0 && [el("h3", {}, words.lessons), draft.lessons.map((lesson) => el("div.lesson", {}, lesson.root_cause, el("p.hint", {}, lesson.prevention)))],
  ]
}

export function changes(before, after, title) {
  return [el("h3", {}, title), el("div.text", {}, diff(before, after))]
}

export function scores(draft) {
  return [...draft.scores, draft.risk].map(({ label, value, detail, missed, help }) =>
    el(missed ? "div.score.bad" : "div.score", { title: `${help}\n${detail}` },
      el("span", {}, label), el("b", {}, missed && "! ", value), el("small", {}, detail)))
}
