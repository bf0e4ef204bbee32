// The report: a summary, the contents, a part for each step, and what is needed to repeat it.

#import "blocks.typ": *
#import "summary.typ": contents, summary

#let (above, below) = (54pt, 62pt)

#set document(title: report.title, author: report.author)
// Inter's contextual forms would turn a name such as "a -> b" into something else.
#set text(9pt, ink, font: "Inter", lang: "en", region: "gb", features: (calt: 0), overhang: false)
#set par(leading: 0.65em)
#set strong(delta: 200)
#set page(
  paper: report.paper,
  margin: (x: report.margin * 1pt, top: above, bottom: below),
  footer: context text(7pt, muted, grid(
    columns: (1fr, auto),
    column-gutter: 24pt,
    report.footer,
    [Page #counter(page).display() of #counter(page).final().first()],
  )),
)
#show "\t": " "
// A long name may break anywhere. Boxes allow that without adding a character to it.
#show regex("[!-~À-ɏͰ-ԯ]{25,}"): it => {
  it.text.clusters().chunks(4).map(part => box(part.join())).join()
}

#set heading(numbering: (..n) => if n.pos().len() < 3 { numbering("1.1", ..n) })
#show heading: it => {
  let levels = ((16pt, 34pt, 18pt), (11.5pt, 26pt, 13pt), (10pt, 24pt, 10pt))
  let (size, above, below) = levels.at(it.level - 1)
  set text(size, weight: "semibold")
  block(above: above, sticky: true, width: 100%, {
    if it.level == 1 { block(below: 12pt, line(length: 100%, stroke: 0.8pt + ink)) }
    if it.level < 3 { text(accent, counter(heading).display()) + h(0.6em) }
    if it.level == 3 { text(accent, it.body) } else { it.body }
  })
  v(below, weak: true)
}

#context {
  // The summary keeps to a page. Warnings claim its room first, then the leaderboard's charts.
  let fits(..shown) = {
    let size = measure(summary(..shown), width: page.width - 2pt * report.margin)
    size.height <= page.height - above - below
  }
  let most = calc.min(5, report.warnings.len())
  let warnings = range(most, -1, step: -1).find(count => count <= 1 or fits((), count))
  let sections = report.parts.map(part => part.sections).flatten()
  let items = sections.filter(section => section.id == "leaderboard").map(it => it.items).flatten()
  let charts = items.filter(item => item.kind == "row")
  if not fits(charts, warnings) { charts = () }

  summary(charts, warnings)
  contents
  // Contents that did not fit under the summary share their page with the first part.
  context if locate(<contents>).page() == 1 { pagebreak() }

  let left(section) = section.items.filter(it => it not in charts)
  for part in report.parts {
    let sections = part.sections.filter(section => left(section).len() > 0)
    if sections.len() > 0 { heading(level: 1, part.title) }
    for section in sections {
      heading(level: 2, section.title)
      place-items(left(section))
    }
  }
}

= Repeating this work

#tabulate(report.provenance)
#block(above: 15pt, below: 8pt, sticky: true, titled(
  "The study",
  "Save this as study.toml beside the data, and run: riskbench run study.toml",
))
// A study on one page can be copied whole.
#let long = report.study.len() > 2500 or report.study.split("\n").len() > 60
#block(width: 100%, fill: colour("window"), inset: 10pt, breakable: long, {
  set par(leading: 0.5em)
  text(7pt, font: "DejaVu Sans Mono", report.study.trim())
})
