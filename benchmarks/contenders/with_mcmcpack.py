"""R's MCMCregress, timed inside R. Its gamma prior's c0 and d0 are twice the shape and scale."""

import subprocess

import numpy as np
import protocol

PROGRAM = """
suppressMessages(library(MCMCpack))
files <- commandArgs(trailingOnly = TRUE)
table <- read.csv(files[1])
out <- file(files[2], "wb")
for (run in 0:3) {
  seconds <- system.time(chains <- lapply(4 * run + 1:4, function(seed) {
    MCMCregress(y ~ ., table, B0 = 0.01, c0 = 20, d0 = 20, seed = seed)
  }))
  if (run > 0) writeBin(c(sum(seconds[1:2]), unlist(lapply(chains, t))), out)
}
close(out)
"""

raw = protocol.OUT + ".bin"
subprocess.run(["Rscript", "-", protocol.TABLE, raw], input=PROGRAM, text=True, check=True)
runs = np.fromfile(raw).reshape(3, -1)
np.savez(protocol.OUT, seconds=runs[:, 0], draws=runs[:, 1:].reshape(3, 4, 10_000, -1))
