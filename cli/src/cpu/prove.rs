//! `subnormal prove`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use subnormal_conformance::cpu::recorded::Code;
use subnormal_conformance::proof::{
    Claim, Counterexample, Effort, Prover, Statement, Verdict, claims, topics,
};

use super::named;
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// The operations, by their TestFloat names, `rules` or `guards` [default: all]
    #[arg(value_name = "OP", value_parser = named(topics().map(|topic| (topic, topic))))]
    topics: Vec<&'static str>,
    /// The kinds of code, separated by commas [default: all]
    #[arg(long, value_delimiter = ',', value_parser = named(Code::ALL.map(|code| (code.name, code))))]
    subject: Vec<Code>,
    /// Only the proofs that take a few seconds at most
    #[arg(long)]
    quick: bool,
    /// Also try the claims that the solver is not known to finish
    #[arg(long, conflicts_with = "quick")]
    open: bool,
    /// Give up on a problem after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 1800)]
    timeout: u64,
    /// Solve nothing, and write each problem to this folder as SMT-LIB
    #[arg(long, value_name = "FOLDER", value_parser = files::folder())]
    export: Option<PathBuf>,
}

impl Args {
    fn claims(&self) -> anyhow::Result<Vec<Claim>> {
        let wanted = |claim: &Claim| {
            (self.topics.is_empty() || self.topics.iter().any(|topic| claim.is_about(topic)))
                && (self.subject.is_empty()
                    || claim.code.is_some_and(|code| self.subject.contains(&code)))
        };
        let most = match (self.quick, self.open) {
            (true, _) => Effort::Quick,
            (_, true) => Effort::Open,
            _ => Effort::Long,
        };
        let (within, beyond): (Vec<_>, Vec<_>) =
            claims().filter(wanted).partition(|claim| claim.effort <= most);
        match beyond.first().map(|claim| claim.effort) {
            _ if !within.is_empty() => Ok(within),
            None => bail!("no claims: those subjects have none about those operations"),
            Some(Effort::Open) => bail!("no such proof is known to finish; --open tries anyway"),
            Some(_) => bail!("no such proof is quick; leave out --quick"),
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let claims = args.claims()?;
    if let Some(folder) = &args.export {
        return export(claims, folder);
    }
    let mut prover = Prover::new(Duration::from_secs(args.timeout))?;
    let mut out = std::io::stdout();
    let (mut proved, mut refuted) = (0, 0);
    for claim in &claims {
        write!(out, "{}: ", claim.title)?;
        out.flush()?;
        let start = Instant::now();
        let verdict = prover.prove(claim)?;
        let seconds = start.elapsed().as_secs_f64();
        match verdict {
            Verdict::Proved => {
                proved += 1;
                writeln!(out, "proved in {seconds:.1} s")?;
            }
            Verdict::Refuted(Counterexample { inputs, found, command, knowledge }) => {
                refuted += 1;
                let inputs: String = inputs.iter().map(|word| format!(" {word:08X}")).collect();
                let is_rewrite = matches!(claim.statement, Statement::Rule(_));
                let hint =
                    command.or(is_rewrite.then(|| "these are the rule's a, b, c, d and p".into()));
                let hint = hint.map(|hint| format!(": {hint}")).unwrap_or_default();
                writeln!(out, "WRONG\n  got {found:08X} for{inputs}{hint}")?;
                for line in knowledge {
                    writeln!(out, "  {line}")?;
                }
            }
            Verdict::Undecided => writeln!(out, "NOT PROVED in {seconds:.1} s")?,
        }
    }
    let undecided = claims.len() - proved - refuted;
    writeln!(out, "{proved} proved, {refuted} wrong, {undecided} undecided")?;
    if refuted > 0 {
        return Ok(ExitCode::FAILURE);
    }
    ensure!(undecided == 0, "not every claim was decided; a longer --timeout may help");
    Ok(ExitCode::SUCCESS)
}

fn export(mut claims: Vec<Claim>, folder: &Path) -> anyhow::Result<ExitCode> {
    for lemma in Vec::from_iter(claims.iter().filter_map(Claim::lemma)) {
        if claims.iter().all(|claim| claim.title != lemma.title) {
            claims.push(lemma);
        }
    }
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {folder:?}"))?;
    for (number, claim) in (1..).zip(&claims) {
        let words = claim.title.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        let given =
            claim.lemma().map(|lemma| format!(", given {}", lemma.title)).unwrap_or_default();
        let script = format!("; {}{given}\n{}", claim.title, claim.problem().script());
        files::write_all(&[(
            &folder.join(format!("{number:03}-{name}.smt2")),
            script.into_bytes(),
        )])?;
    }
    writeln!(
        std::io::stdout(),
        "wrote {} problems; `unsat` for each case is a proof",
        claims.len()
    )?;
    Ok(ExitCode::SUCCESS)
}
