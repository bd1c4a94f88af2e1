"""Write frozen.json from ArviZ and R's coda: `python -m tests.diagnostics.freeze`."""

import json
import subprocess
from pathlib import Path

import arviz

from tests.diagnostics.cases import CASES

GELMAN_DIAG = """
x <- as.matrix(read.table(file("stdin")))
chains <- coda::mcmc.list(lapply(seq_len(ncol(x)), function(j) coda::mcmc(x[, j])))
cat(sprintf("%.17g", coda::gelman.diag(chains, autoburnin = FALSE)$psrf[1]))
"""


def run_r(code, text=""):
    return subprocess.check_output(["Rscript", "-e", code], input=text, text=True)


def arviz_figures(x):
    return {
        "rhat": float(arviz.rhat(x)),
        "bulk": float(arviz.ess(x, method="bulk")),
        "tail": float(arviz.ess(x, method="tail", prob=(0.05, 0.95))),
        "mean": float(arviz.ess(x, method="mean")),
        "mcse": arviz.mcse(x, method="mean").item(),
    }


def coda_rc(x):
    return float(run_r(GELMAN_DIAG, "\n".join(" ".join(map(str, row)) for row in x.T)))


if __name__ == "__main__":
    coda = run_r('cat(format(packageVersion("coda")))')
    frozen = {
        "origin": f"rc: R coda {coda}, gelman.diag. The rest: ArviZ {arviz.__version__}.",
        "cases": {name: arviz_figures(x) | {"rc": coda_rc(x)} for name, x in CASES.items()},
    }
    Path(__file__).with_name("frozen.json").write_text(json.dumps(frozen, indent=1) + "\n")
