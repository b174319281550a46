//! Times our code beside its peers in the same run, and prints the ratios as a table.
//!
//! ```text
//! cargo bench --bench cpu                     every row
//! cargo bench --bench cpu -- add/ mul/normal  rows whose names contain one of these
//! CRITERION=1 cargo bench --bench cpu -- add/ the same work under criterion, with its options
//! ```
//!
//! A benchmark is a `harness = false` target whose `main` fills a [`Table`]:
//!
//! ```no_run
//! use std::hint::black_box;
//! use subnormal_benches::{Ratio, Table};
//!
//! let mut table = Table::new("Halving", Ratio::Speedup);
//! if let Some(row) = table.row("half/one", 1) {
//!     row.peer("divide", || black_box(7_i32) / 2).ours("shift", || black_box(7_i32) >> 1).run();
//! }
//! ```

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};

/// How our time is set against a peer's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ratio {
    /// The peer's time over ours: more is better.
    Speedup,
    /// Our time over the peer's: less is better.
    Multiple,
}

/// A table that is printed row by row as it is measured.
pub struct Table {
    ratio: Ratio,
    filters: Vec<String>,
    criterion: Option<Criterion>,
    /// The title until it is printed, with the first row.
    title: Option<String>,
    columns: Vec<String>,
}

impl Table {
    /// Starts a table, taking the filters from the command line.
    pub fn new(title: &str, ratio: Ratio) -> Self {
        let criterion =
            std::env::var_os("CRITERION").map(|_| Criterion::default().configure_from_args());
        let filters = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
        Self { ratio, filters, criterion, title: Some(title.to_owned()), columns: Vec::new() }
    }

    /// Starts a row in which one call does `elements` units of work, unless it is filtered out.
    pub fn row(&mut self, name: &str, elements: usize) -> Option<Row<'_>> {
        let wanted = self.criterion.is_some()
            || self.filters.is_empty()
            || self.filters.iter().any(|filter| name.contains(filter));
        wanted.then(|| Row { table: self, name: name.to_owned(), elements, entries: Vec::new() })
    }

    fn print(&mut self, name: &str, entries: &[Entry], times: &[f64]) {
        if let Some(title) = self.title.take() {
            let ratio = match self.ratio {
                Ratio::Speedup => "how many times faster we are than",
                Ratio::Multiple => "our time as a multiple of",
            };
            println!("\n{title}: ns each, and {ratio} the first peer / the fastest peer");
        }
        let timed = || entries.iter().zip(times.iter().copied());
        let peers = || timed().filter(|(entry, _)| entry.peer).map(|(_, time)| time);
        let mut baselines: Vec<_> = peers().next().into_iter().collect();
        baselines.extend(peers().reduce(f64::min).filter(|_| peers().count() > 1));
        let cell = |(entry, time): (&Entry, f64)| {
            let ratios = baselines.iter().filter(|_| !entry.peer).map(|peer| match self.ratio {
                Ratio::Speedup => format!("{:.2}x", peer / time),
                Ratio::Multiple => format!("{:.2}x", time / peer),
            });
            format!("{time:.2} {}", ratios.collect::<Vec<_>>().join("/"))
        };
        let line = |name: &str, cells: &[String]| {
            let widths = entries.iter().map(|entry| if entry.peer { 15 } else { 21 });
            let cells = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:width$} "));
            println!("{name:32} {}", cells.collect::<String>().trim_end());
        };
        let columns: Vec<_> = entries.iter().map(|entry| entry.name.clone()).collect();
        if columns != self.columns {
            println!();
            line("", &columns);
        }
        line(name, &timed().map(cell).collect::<Vec<_>>());
        self.columns = columns;
    }
}

struct Entry<'a> {
    name: String,
    peer: bool,
    work: Box<dyn FnMut() + 'a>,
}

impl Entry<'_> {
    /// The time of one call, averaged over `calls`.
    fn time(&mut self, calls: u32) -> f64 {
        let start = Instant::now();
        (0..calls).for_each(|_| (self.work)());
        start.elapsed().as_secs_f64() / f64::from(calls)
    }
}

/// Implementations of one piece of work.
#[must_use = "a row is measured by `run`"]
pub struct Row<'a> {
    table: &'a mut Table,
    name: String,
    elements: usize,
    entries: Vec<Entry<'a>>,
}

impl<'a> Row<'a> {
    const ROUNDS: usize = 7;
    const SAMPLE: Duration = Duration::from_millis(1);

    /// Adds an implementation that ours are compared with.
    pub fn peer<T>(self, name: &str, work: impl FnMut() -> T + 'a) -> Self {
        self.with(name, true, work)
    }

    /// Adds one of ours.
    pub fn ours<T>(self, name: &str, work: impl FnMut() -> T + 'a) -> Self {
        self.with(name, false, work)
    }

    fn with<T>(mut self, name: &str, peer: bool, mut work: impl FnMut() -> T + 'a) -> Self {
        let work = Box::new(move || drop(black_box(work())));
        self.entries.push(Entry { name: name.to_owned(), peer, work });
        self
    }

    /// Prints the row with figures that are counted and not timed, such as sizes.
    pub fn counts<'n>(
        mut self,
        peer: (&'n str, f64),
        ours: impl IntoIterator<Item = (&'n str, f64)>,
    ) {
        let mut figures = Vec::new();
        for (name, figure) in [peer].into_iter().chain(ours) {
            self = self.with(name, figures.is_empty(), || ());
            figures.push(figure);
        }
        self.table.print(&self.name, &self.entries, &figures);
    }

    /// Measures the row and prints it.
    ///
    /// The entries take turns and each keeps its best time, so that a busy spell on the machine
    /// favours none of them.
    pub fn run(mut self) {
        if let Some(criterion) = &mut self.table.criterion {
            let mut group = criterion.benchmark_group(self.name);
            group.throughput(Throughput::Elements(self.elements as u64));
            for Entry { name, work, .. } in &mut self.entries {
                group.bench_function(name.as_str(), |bencher| bencher.iter(&mut *work));
            }
            return group.finish();
        }
        let sample = Self::SAMPLE.as_secs_f64();
        let mut best: Vec<_> = self.entries.iter_mut().map(|entry| entry.time(1)).collect();
        for _ in 0..Self::ROUNDS {
            for (entry, best) in self.entries.iter_mut().zip(&mut best) {
                *best = best.min(entry.time((sample / best.max(1e-8)).ceil() as u32));
            }
        }
        best.iter_mut().for_each(|seconds| *seconds *= 1e9 / self.elements as f64);
        self.table.print(&self.name, &self.entries, &best);
    }
}
