"""PageRank of a random web, stepped until it settles, and checked against a direct solution."""

from pathlib import Path

import numpy as np

import argot

PAGES, DAMPING = 2000, 0.85

random = np.random.default_rng(1)
starts = np.repeat(np.arange(PAGES), random.integers(1, 12, PAGES))
stops = (PAGES * random.random(len(starts)) ** 3).astype(int)  # The first pages are popular.
links = np.bincount(starts).astype(np.float32)

k = argot.load(Path(__file__).with_suffix(".slang"))
web = argot.graph.edge_list((starts, stops), sources=PAGES)
even = np.full(PAGES, 1 / PAGES, np.float32)
rank, steps = argot.graph.iterate(
    web,
    k.share,
    even,
    steps=200,
    tolerance=1e-8,
    src={"rank": even, "links": links},
    params={"damping": DAMPING, "pages": PAGES},
    node=k.damp,
)

shares = np.zeros((PAGES, PAGES))
np.add.at(shares, (stops, starts), 1 / links[starts])
exact = np.linalg.solve(np.eye(PAGES) - DAMPING * shares, (1 - DAMPING) * even)
np.testing.assert_allclose(rank, exact, rtol=1e-4)
print(f"{web} settled in {steps} steps, and agrees with the direct solution.")
for page in np.argsort(-rank)[:3]:
    print(f"page {page}: {rank[page]:.4f}")
