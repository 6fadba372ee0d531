// The reviewer's desk: the view, plus the correction, the marks and the ruling.
import { Channel } from "./channel.js"
import { codePoints, el, fill, format, keyButton } from "./dom.js"
import { changes } from "./panes.js"
import { Questions } from "./questions.js"
import { View } from "./view.js"
import * as saved from "./work.js"

// Nobody reads an item faster than this, so a key that comes sooner was meant for the one before.
const SETTLE_MS = 300

export class Desk {
  constructor(root) {
    this.channel = new Channel(() => this.say(this.words.no_answer))
    this.status = el("div.status")
    this.notice = el("div.notice", { role: "status" })
    this.empty = el("div.empty")
    this.actions = el("div.actions")
    this.dialog = el("dialog", { onclose: () => this.settle() })
    this.editor = el("textarea", { oninput: () => this.change({ text: this.editor.value }) })
    this.note = el("input", { oninput: () => this.change({ note: this.note.value }) })
    this.caveat = el("input", { oninput: () => this.change({ caveat: this.caveat.value }) })
    this.marker = el("input.marker", { hidden: "", onblur: () => (this.marker.hidden = true) })
    this.root = root
    root.append(this.status)
    this.view = new View(root)
    this.view.panes.draft.body.prepend(this.editor)
    this.view.panes.draft.body.before(this.marker)
    this.footer = el("div.footer", {}, this.actions, el("label", {}, el("kbd", {}, "W"), this.note), el("label", {}, el("kbd", {}, "C"), this.caveat))
    this.questions = new Questions(this)
    root.append(this.empty, this.questions.node, this.footer, this.notice, this.dialog)
    this.withDuplicates = false
    saved.dropStale()
  }

  update(data, setStateValue) {
    const [before, wasWaiting] = [this.data, this.channel.waiting]
    Object.assign(this, { data, words: data.words })
    this.channel.setStateValue = setStateValue
    const error = this.channel.receive(data.reply)
    const isNew = !before || data.task !== before.task
    const isElsewhere = JSON.stringify(data.context) !== JSON.stringify(before?.context)
    const isTaken = isNew && before?.draft && !isElsewhere && (error || !wasWaiting)
    const typed = isTaken ? this.work.text : null
    if (isNew) this.start()
    if (error || isNew || isElsewhere) this.say(error && !isTaken ? error : "")
    const isDeepened = !isNew && data.deeper?.message && (before.deeper?.is_running || (wasWaiting && this.lastSent === "deepen" && !error))
    if (isDeepened) this.deepened(before.draft)
    if (isNew || wasWaiting || JSON.stringify({ ...data, reply: 0 }) !== JSON.stringify({ ...before, reply: 0 })) this.draw()
    if (isNew || isElsewhere) (this.work.editing ? this.editor : this.root).focus({ preventScroll: true })
    if (isTaken) this.interrupt(error ?? this.words.replaced, typed)
  }

  /** The item changed under the reviewer's hands. Until they see that, what they type must not run as shortcuts. */
  interrupt(message, typed) {
    const close = keyButton("Esc", this.words.go_on, () => this.dialog.close())
    fill(this.dialog, el("p", { tabindex: -1, autofocus: "" }, message),
      typed && [el("p.hint", {}, this.words.kept), el("div.text", {}, typed)], close)
    this.dialog.showModal()
  }

  /** The findings on the whole draft may have moved, so a mark stays only on one that is as it was. */
  deepened(before) {
    const isSame = (at) => before.findings[at]?.note === this.data.draft.findings[at]?.note
    this.questions.close()
    Object.assign(this.work, { overruled: this.work.overruled.filter(isSame), citations: {} })
    this.view.open(this.data.draft)
    this.settle()
    this.say(this.data.deeper.message)
  }

  start() {
    this.questions.close()
    this.work = saved.load(this.data.storage_key, this.data.task)
    this.discarded = this.warned = null
    this.editor.value = this.work.text ?? ""
    this.note.value = this.work.note
    this.caveat.value = this.work.caveat
    this.seconds = 0
    this.settle()
    if (this.data.draft) this.view.open(this.data.draft)
  }

  settle() {
    this.countedAt = performance.now()
    this.isSettling = true
    clearTimeout(this.settling)
    this.settling = setTimeout(() => { this.isSettling = false; this.drawActions() }, SETTLE_MS)
  }

  /** Once a second. Time in another tab is not time on the item. */
  tick() {
    const now = performance.now()
    if (!document.hidden) this.seconds += Math.min(now - this.countedAt, 2000) / 1000
    this.countedAt = now
    if (this.data.deeper?.is_running) this.channel.refreshAfter(0)
    else if (!this.data.draft && !document.hidden) this.channel.poll()
  }

  draw() {
    const { data, words } = this
    fill(this.status, el("b.queue", {}, data.queue), data.last && el("span.last", {}, data.last.label))
    this.root.classList.toggle("idle", !data.draft)
    fill(this.empty, data.empty && [el("p", {}, data.empty), el("div.buttons", {},
      data.skipped > 0 && keyButton("S", words.restore, () => this.skip()), data.last && keyButton("U", words.undo, () => this.undo()))])
    if (!data.draft) return
    for (const name of ["note", "caveat", "marker", "editor"]) this[name].placeholder = this[name].ariaLabel = words[name]
    const act = { fix: () => this.fix(), overrule: () => this.overrule(), mark: () => this.mark(), unmark: (span) => this.unmark(span),
      deepen: () => this.deepen(), isDeepening: data.deeper?.is_running }
    this.view.draw(data.draft, words, this.work, act)
    this.drawCorrection()
  }

  drawCorrection() {
    const { work, view } = this
    this.editor.hidden = !work.editing
    view.answer.hidden = work.editing
    fill(view.below, this.isCorrected() && changes(this.original(), work.text.replaceAll("\r\n", "\n"), this.words.changes))
    this.drawActions()
  }

  drawActions() {
    const { data, words, work } = this
    if (!data.draft) return
    const ready = { disabled: this.isSettling || Boolean(this.channel.waiting) }
    const primary = { ...ready, class: "primary" }
    const correcting = work.editing || this.isCorrected()
    fill(this.actions,
      correcting
        ? [keyButton(work.editing ? "Ctrl ↵" : "↵", words.save, () => this.rule("correct"), primary), keyButton(!work.editing && "Z", words.discard, () => this.discard())]
        : keyButton("A", words.approve, () => this.rule("approve"), primary),
      work.editing ? keyButton("Esc", words.close_editor, () => this.leaveField()) : keyButton("E", words.correct, () => this.edit()),
      keyButton("X", words.reject, () => this.rule("reject"), ready),
      keyButton("N", words.need_evidence, () => this.rule("need_evidence"), ready),
      keyButton("S", words.skip, () => this.skip(), ready),
      keyButton("U", words.undo, () => this.undo(), { disabled: ready.disabled || !data.last }),
      data.duplicates > 0 && keyButton("D", format(words.duplicates, { count: data.duplicates }), () => this.toggleDuplicates(), { "aria-pressed": String(this.withDuplicates) }),
      keyButton("?", null, () => this.showHelp(), { "aria-label": words.keys }))
  }

  keys() {
    if (this.questions.keys) return { ...this.view.keys(), ...this.questions.keys }
    const always = { u: () => this.undo(), s: () => this.skip(), "?": () => this.showHelp() }
    if (!this.data.draft) return always
    const views = this.view.keys()
    return {
      ...always, ...views, arrowdown: views.j, arrowup: views.k,
      a: () => this.rule("approve"), x: () => this.rule("reject"), n: () => this.rule("need_evidence"),
      e: () => this.edit(), f: () => this.fix(), z: () => this.discard(), enter: () => this.isCorrected() && this.rule("correct"),
      o: () => this.overrule(), m: () => this.mark(), d: () => this.toggleDuplicates(), g: () => this.deepen(),
      w: () => this.note.focus(), c: () => this.caveat.focus(),
    }
  }

  /** A key pressed inside one of the desk's own fields. Says whether it was taken. */
  keyInField(field, event) {
    const isEnter = event.key === "Enter"
    if (this.questions.keys) return this.keyInQuestion(event.key)
    if (isEnter && (event.ctrlKey || event.metaKey)) this.rule("correct")
    else if (event.key === "Escape" || (isEnter && field === this.note)) this.leaveField()
    else if (isEnter && field === this.marker) this.markTyped()
    else if (isEnter && field === this.caveat) this.rule(this.isCorrected() ? "correct" : "approve")
    else return false
    return true
  }

  keyInQuestion(key) {
    if (key === "Enter") this.questions.keys.enter?.()
    else if (key === "Escape") this.root.focus()
    else return false
    return true
  }

  async rule(decision) {
    const { work, data } = this
    if (this.isSettling || this.channel.waiting) return
    if (decision === "approve" && this.isCorrected()) return this.say(this.words.unsaved)
    if (decision === "correct" && !this.isCorrected()) return this.say(this.words.unchanged)
    const saysWrong = work.missed.length || work.overruled.some((at) => data.draft.findings[at].verdict === "supported")
    if (decision === "approve" && saysWrong && !this.warned) {
      this.warned = true
      return this.say(this.words.marked_wrong)
    }
    const answers = await this.questions.before(decision)
    if (!answers) return
    this.tick()
    const { text: answer, note, caveat, overruled, missed, citations } = work
    const ruling = { decision, answer, note, caveat, overruled, missed, citations, seconds: this.seconds, ...answers }
    this.send({ type: "rule", task: data.task, ruling, duplicates: this.withDuplicates && data.duplicates > 0 }, () => saved.retire(data.storage_key, work))
  }

  skip() {
    if (this.data.draft || this.data.skipped) this.send(this.data.draft ? { type: "skip", task: this.data.task } : { type: "restore" })
  }

  deepen() {
    if (!this.data.deeper?.is_running) this.send({ type: "deepen", task: this.data.task })
  }

  undo() {
    if (this.data.last) this.send({ ...this.data.last, type: "undo" })
  }

  send(command, onDone) {
    // An undo is about the item before, so only a second one in a row must wait.
    if (this.isSettling && (command.type !== "undo" || this.lastSent === "undo")) return
    this.lastSent = command.type
    this.channel.send(command, onDone)
    this.drawActions()
  }

  // A text area turns \r\n into \n, which is no correction.
  original() { return this.data.draft.answer.replaceAll("\r\n", "\n") }

  isCorrected() { return this.work.text !== null && this.work.text.replaceAll("\r\n", "\n").trim() !== this.original().trim() }

  change(changed) {
    Object.assign(this.work, changed)
    saved.save(this.data.storage_key, this.work)
    this.say("")
    if ("overruled" in changed || "missed" in changed) this.draw()
    else this.drawCorrection()
  }

  edit() {
    const { draft } = this.data
    const text = this.work.text ?? draft.answer
    this.editor.value = text
    this.change({ text, editing: true })
    // The doubtful words come selected, so typing replaces them.
    const finding = draft.findings[this.view.selected]
    const span = finding?.verdict !== "supported" && !this.isCorrected() && (finding?.faults[0]?.span ?? finding?.span)
    const offset = (at) => codePoints(draft.answer).slice(0, at).join("").replaceAll("\r\n", "\n").length
    if (span) this.editor.setSelectionRange(offset(span[0]), offset(span[1]))
    this.editor.focus()
  }

  fix() {
    const { draft } = this.data
    const finding = draft.findings[this.view.selected]
    if (finding?.fix == null) return this.say(this.words.no_fix)
    const text = saved.withFix(this.work.text ?? draft.answer, draft.answer, finding)
    if (text === null) return this.say(this.words.fix_gone)
    this.editor.value = text
    this.change({ text })
    this.view.below.querySelector("ins, del")?.scrollIntoView({ block: "nearest" })
  }

  discard() {
    const [restored, discarded] = this.isCorrected() ? [null, this.work.text] : [this.discarded, null]
    this.discarded = discarded
    this.change({ text: restored, editing: false })
    if (discarded) this.say(this.words.discarded)
    this.root.focus()
  }

  leaveField() {
    this.change({ editing: false, text: this.isCorrected() ? this.work.text : null })
    this.root.focus()
  }

  overrule() {
    const [position, { overruled }] = [this.view.selected, this.work]
    if (position === undefined) return
    this.change({ overruled: overruled.includes(position) ? overruled.filter((each) => each !== position) : [...overruled, position] })
  }

  mark() {
    const span = this.view.selectedSpan()
    if (span) return this.addMark(span)
    Object.assign(this.marker, { hidden: false, value: "" }).focus()
  }

  markTyped() {
    const { answer, findings } = this.data.draft
    const typed = this.marker.value.trim()
    const claim = findings[this.view.selected]?.span
    const starts = saved.occurrences(answer.toLowerCase(), typed.toLowerCase()).map((at) => codePoints(answer.slice(0, at)).length)
    const start = starts.find((at) => claim && claim[0] <= at && at < claim[1]) ?? starts[0]
    const span = typed ? start !== undefined && [start, start + codePoints(typed).length] : claim
    if (!span) return this.say(this.words.not_in_draft)
    this.addMark(span)
    this.root.focus()
  }

  addMark(span) { this.change({ missed: [...this.work.missed.filter((each) => String(each) !== String(span)), span] }) }

  unmark(span) { this.change({ missed: this.work.missed.filter((each) => each !== span) }) }

  toggleDuplicates() {
    this.withDuplicates = !this.withDuplicates
    this.drawActions()
  }

  showHelp() {
    const rows = this.words.help.trim().split("\n").map((line) => line.split("|"))
    fill(this.dialog, el("h2", {}, this.words.keys), el("dl", {}, rows.map(([key, text]) => [el("dt", {}, el("kbd", {}, key.trim())), el("dd", {}, text.trim())])),
      keyButton("Esc", this.words.go_on, () => this.dialog.close()))
    this.dialog.showModal()
  }

  say(message) { this.notice.textContent = message }
}
