// The first page, and the contents.

#import "blocks.typ": *

#let eyebrow(words) = block(above: 22pt, below: 8pt, sticky: true, strong(words))

#let masthead = grid(
  columns: (1fr, auto),
  column-gutter: if report.logo != none { 24pt } else { 0pt },
  {
    set par(leading: 0.5em)
    block(below: 13pt, text(22pt, tracking: -0.3pt, strong(report.title)))
    text(muted, report.subtitle)
    if report.author != "" { text(muted)[ · Prepared by #report.author] }
  },
  if report.logo != none { image("logo.png", width: report.logo * 1pt, alt: "Logo") },
)

#let summary(charts, warnings) = {
  masthead
  block(spacing: 20pt, width: 100%, stroke: (top: 0.8pt + ink), inset: (top: 16pt), {
    block(below: 9pt, text(8pt, accent, strong[Verdict]))
    text(13pt, par(leading: 0.55em, report.verdict))
  })
  tabulate(report.standings)
  place-items(charts)
  if report.commentary != "" { eyebrow[Commentary] + block(report.commentary) }
  if report.warnings.len() > 0 {
    eyebrow[Warnings about the data]
    place-items(report.warnings.slice(0, warnings))
    if warnings < report.warnings.len() { small[Part 1 gives all #report.warnings.len().] }
  }
}

#let entry(it) = block(spacing: 0pt, link(it.location(), {
  set text(7.5pt, weight: if it.level == 1 { "semibold" } else { "regular" })
  grid(
    columns: (1fr, auto),
    inset: (y: 3.4pt),
    stroke: (bottom: hairline),
    pad(left: (it.level - 1) * 7pt, right: 6pt, it.body),
    text(muted, number-width: "tabular", str(it.location().page())),
  )
}))

#let contents = block(above: 24pt, breakable: false, {
  [#eyebrow[Contents] <contents>]
  context {
    let entries = query(heading).map(entry)
    let each = calc.max(1, calc.ceil(entries.len() / 3))
    grid(columns: (1fr,) * 3, column-gutter: 20pt, ..entries.chunks(each).map(array.join))
  }
})
