// The report: a summary, the contents, a part for each step, and what is needed to repeat it.

#import "blocks.typ": *

#set document(title: report.title, author: report.author)
// Inter's contextual forms would turn a name such as "a -> b" into something else.
#set text(9pt, ink, font: "Inter", lang: "en", region: "gb", features: (calt: 0), overhang: false)
#set par(leading: 0.65em)
#set strong(delta: 200)
#set page(
  paper: report.paper,
  margin: (x: report.margin * 1pt, top: 54pt, bottom: 62pt),
  footer: context text(7pt, muted, grid(
    columns: (1fr, auto),
    column-gutter: 24pt,
    report.footer,
    [Page #counter(page).display() of #counter(page).final().first()],
  )),
)
// A long name may break anywhere. Boxes allow that without adding a character to it.
#show regex("[!-~À-ɏͰ-ԯ]{25,}"): it => it.text.clusters().chunks(4).map(part => box(part.join())).join()

#set heading(numbering: (..n) => if n.pos().len() < 3 { numbering("1.1", ..n) })
#show heading: it => {
  let (size, above, below) = ((16pt, 34pt, 14pt), (11.5pt, 24pt, 10pt), (10pt, 22pt, 9pt)).at(it.level - 1)
  set text(size, weight: "semibold")
  block(above: above, sticky: true, width: 100%, {
    if it.level == 1 { block(below: 12pt, line(length: 100%, stroke: 0.8pt + ink)) }
    if it.level < 3 { text(accent, counter(heading).display()) + h(0.6em) }
    if it.level == 3 { text(accent, it.body) } else { it.body }
  })
  v(below, weak: true)
}

#let eyebrow(words) = block(above: 20pt, below: 8pt, sticky: true, text(9pt, weight: "semibold", words))

#grid(
  columns: (1fr, auto),
  column-gutter: if report.logo != none { 24pt } else { 0pt },
  {
    block(below: 13pt, text(22pt, weight: "semibold", tracking: -0.3pt, par(leading: 0.45em, report.title)))
    text(muted, report.subtitle)
    if report.author != "" { text(muted)[ \ Prepared by #report.author] }
  },
  if report.logo != none { image("logo.png", width: report.logo * 1pt, alt: "Logo") },
)
#block(above: 20pt, below: 20pt, width: 100%, stroke: (top: 0.8pt + ink), inset: (top: 16pt), {
  block(below: 9pt, text(8pt, accent, weight: "semibold")[Verdict])
  text(13pt, par(leading: 0.55em, report.verdict))
})
#tabulate(report.standings)
#if report.commentary != "" { eyebrow[Commentary] + block(report.commentary) }
#if report.warnings.len() > 0 {
  eyebrow[Warnings about the data]
  place-items(report.warnings)
  if report.more_warnings > 0 { small[#report.more_warnings more in part 1.] }
}

#block(above: 24pt, breakable: false, context {
  let entries = query(heading.where(outlined: true))
  let entry(it) = link(it.location(), grid(
    columns: (1fr, auto),
    column-gutter: 6pt,
    inset: (y: 3pt),
    stroke: (bottom: hairline),
    if it.level == 3 { pad(left: 8pt, it.body) } else { it.body },
    text(muted, number-width: "tabular", str(it.location().page())),
  ))
  let lines = entries.map(it => block(spacing: 0pt, {
    set text(7.5pt, weight: if it.level == 1 { "semibold" } else { "regular" })
    entry(it)
  }))
  [#eyebrow[Contents] <contents>]
  let each = calc.max(1, calc.ceil(lines.len() / 3))
  grid(columns: (1fr,) * 3, column-gutter: 20pt, ..lines.chunks(each).map(array.join))
})
// Contents that did not fit under the summary share their page with the first part.
#context if locate(<contents>).page() == 1 { pagebreak() }

#for part in report.parts {
  heading(level: 1, part.title)
  for section in part.sections {
    heading(level: 2, section.title)
    place-items(section.items)
  }
}

= Repeating this work

#tabulate(report.provenance)
#block(above: 15pt, below: 8pt, sticky: true, titled(
  "The study",
  "Save this as study.toml beside the data, and run: riskbench run study.toml",
))
#block(width: 100%, fill: rgb(report.colours.window), inset: 10pt, radius: 3pt, {
  set par(leading: 0.5em)
  text(7pt, font: "DejaVu Sans Mono", report.study.trim())
})
