// How notes, tables and figures are set. Every string comes from content.json, and stays a string.

#let report = json("content.json")
#let colour(name) = rgb(report.colours.at(name))
#let (ink, muted, accent, warning) = ("ink", "muted", "accent", "warning").map(colour)
#let hairline = 0.4pt + colour("line")

#let small(body) = block(above: 7pt, text(7pt, muted, par(leading: 0.55em, body)))

#let titled(title, caption) = {
  set par(leading: 0.55em)
  if title != "" { block(below: 5.5pt, text(9pt, weight: "semibold", title)) }
  if caption != "" { block(above: 0pt, text(7.5pt, muted, caption)) }
}

#let callout(colour, body, sticky: false) = block(
  sticky: sticky,
  width: 100%,
  fill: colour.lighten(94%),
  stroke: (left: 1.5pt + colour),
  inset: (x: 10pt, y: 8pt),
  above: 8pt,
  below: 8pt,
  body,
)

#let note(item, sticky) = {
  let body = [#if item.title != "" [#strong(item.title) \ ]#item.text]
  if item.tone == "warning" { callout(warning, text(8.5pt, body)) }
  else if item.tone == "verdict" { callout(accent, body, sticky: sticky) }
  else { block(above: 10pt, sticky: sticky, body) }
}

#let cell(column, row) = {
  let words = column.cells.at(row)
  if column.right { return text(number-width: "tabular", words) }
  let colour = column.dots.at(row, default: "")
  if colour == "" { return words }
  grid(columns: (1.3em, 1fr), move(dy: 0.2pt, circle(radius: 0.34em, fill: rgb(colour))), words)
}

#let band(item, columns) = {
  let em = item.size * 1pt
  let gap(x) = if x == columns.len() - 1 { 0pt } else { 0.9 * em }
  let total(y) = item.total and y == item.rows
  set text(em)
  set par(leading: 0.45em)
  set table.cell(breakable: false)
  show table.cell: it => if it.y > 0 and total(it.y) { strong(it) } else { it }
  table(
    columns: columns.enumerate().map(((x, column)) => column.width * em + gap(x)),
    inset: (x, y) => (y: 3.8pt, left: columns.at(x).indent * em, right: gap(x)),
    align: (x, y) => {
      (if columns.at(x).right { right } else { left }) + (if y == 0 { bottom } else { top })
    },
    stroke: (x, y) => (bottom: if y == 0 or total(y + 1) { 0.6pt + muted } else { hairline }),
    table.header(..columns.map(column => text(0.94em, muted, strong(column.header)))),
    ..range(item.rows).map(row => columns.map(column => cell(column, row))).flatten(),
  )
}

#let table-body(item) = {
  for columns in item.bands {
    block(above: 0pt, below: 10pt, breakable: item.long, band(item, columns))
  }
  if item.rows == 0 { small[None.] }
  if item.cut != "" { small(item.cut) }
  if item.terms.len() > 0 {
    small(item.terms.map(((term, help)) => [#strong(term): #help]).join(" "))
  }
}

#let tabulate(item) = block(spacing: 18pt, breakable: item.long or item.bands.len() > 1, {
  block(sticky: true, below: 5pt, titled(item.title, item.caption))
  table-body(item)
})

#let drawing(it) = image(
  "figures.pdf",
  page: it.page,
  width: it.width * 1pt,
  height: it.height * 1pt,
  fit: "contain",
  alt: it.title,
)

#let row(cells, sticky) = block(spacing: 18pt, breakable: false, sticky: sticky, grid(
  columns: (1fr,) * cells.len(),
  column-gutter: 20pt,
  row-gutter: 8pt,
  ..cells.map(it => titled(it.title, it.caption)),
  ..cells.map(it => if it.kind == "table" { table-body(it) } else { drawing(it) }),
))

#let view-heading(item) = if item.listed { heading(level: 3, item.text) } else {
  block(above: 18pt, sticky: true, text(8.5pt, accent, weight: "semibold", item.text))
  v(9pt, weak: true)
}

#let place-items(items) = for (n, item) in items.enumerate() {
  let next = items.at(n + 1, default: (kind: none)).kind
  if item.kind == "note" {
    // A short note stays with what it introduces.
    note(item, next in ("note", "table", "row") and item.text.len() < 400)
  } else if item.kind == "table" {
    tabulate(item)
  } else if item.kind == "row" {
    row(item.cells, next == "aside")
  } else if item.kind == "heading" {
    view-heading(item)
  } else {
    v(7pt, weak: true) + small(item.text)
  }
}
