//! A study's figures as a table, in text and in CSV.

use super::estimate::Estimate;
use super::measure::Measure;
use super::plan::Row;

/// The table of results: a line of titles, and then a line for each row.
pub fn cells(keys: &[&str], measures: &[Measure], rows: &[Row]) -> Vec<Vec<String>> {
    let setting = ["bots"].iter().chain(keys).copied().collect::<Vec<_>>().join(", ");
    let titles = [&*setting]
        .into_iter()
        .chain(measures.iter().map(|measure| &*measure.title))
        .chain(["unfinished"]);
    let mut lines: Vec<Vec<String>> = vec![titles.map(String::from).collect()];
    for row in rows {
        let figures = measures
            .iter()
            .map(|measure| measure.of(&row.games).as_ref().map_or("-".into(), Estimate::to_string));
        lines.push(
            [row.label()]
                .into_iter()
                .chain(figures)
                .chain([row.unfinished().to_string()])
                .collect(),
        );
    }
    lines
}

pub fn text(lines: &[Vec<String>]) -> String {
    let width =
        |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    let line = |cells: &Vec<String>| {
        let cells = cells.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    lines.iter().map(line).collect::<String>()
        + "Brackets hold 95% confidence intervals. These are bots' results, not people's.\n"
}

pub fn csv(keys: &[&str], measures: &[Measure], rows: &[Row]) -> anyhow::Result<Vec<u8>> {
    // A spreadsheet would run text that starts like a formula.
    let text = |cell: &str| {
        let is_formula = cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
        if is_formula { format!("'{cell}") } else { cell.to_owned() }
    };
    let mut csv = csv::Writer::from_writer(Vec::new());
    let columns = measures
        .iter()
        .flat_map(|measure| ["", "_low", "_high"].map(|end| format!("{}{end}", measure.column)));
    let keys = keys.iter().map(|key| text(key));
    csv.write_record(keys.chain(["squad", "runs", "unfinished"].map(String::from)).chain(columns))?;
    for row in rows {
        let counts = [row.lineup.bots as usize, row.games.len(), row.unfinished()]
            .map(|count| count.to_string());
        let figures = measures.iter().flat_map(|measure| {
            let found = measure.of(&row.games);
            let ends = found.and_then(|found| found.interval);
            [found.map(|found| found.value), ends.map(|ends| ends.0), ends.map(|ends| ends.1)]
        });
        let figures =
            figures.map(|figure| figure.map(|figure| format!("{figure:.3}")).unwrap_or_default());
        csv.write_record(row.values.iter().map(|value| text(value)).chain(counts).chain(figures))?;
    }
    Ok(csv.into_inner()?)
}
