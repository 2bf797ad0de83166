from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

import settled


def read_portfolio(portfolio: Path, correlation: float):
    """Any two sectors' factors have this correlation."""
    loans = pd.read_csv(portfolio)
    sector, names = pd.factorize(loans["sector"])
    matrix = np.full((len(names), len(names)), correlation)
    np.fill_diagonal(matrix, 1.0)
    cholesky = np.linalg.cholesky(matrix)
    downturn = -cholesky.sum(axis=0)
    return {
        "cholesky": cholesky,
        "downturn": downturn / np.linalg.norm(downturn),
        "sector": sector,
        "exposure": loans["exposure"],
        "loading": loans["loading"],
        "threshold": ndtri(loans["default_probability"]),
    }


@settled.model(prepare=read_portfolio, derived={"shortfall": "tail_loss / exceeds"})
def credit(rng, cholesky, downturn, sector, exposure, loading, threshold, level: float, shift=1.5):
    """Chance that a portfolio of loans loses more than a level, by importance sampling"""
    # Draw the economy from a downturn, and weight the sample by the likelihood ratio.
    centre = shift * downturn
    z = centre + rng.normal(size=len(centre))
    weight = np.exp(centre @ centre / 2 - centre @ z)

    factors = cholesky @ z
    assets = loading * factors[sector] + np.sqrt(1 - loading**2) * rng.normal(size=len(exposure))
    loss = exposure[assets < threshold].sum()
    exceeds = weight * (loss > level)
    return {"exceeds": exceeds, "tail_loss": exceeds * loss}
