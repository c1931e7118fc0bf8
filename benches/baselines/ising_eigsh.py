"""Finds the two largest eigenvalues of the Ising cylinder with SciPy. Usage: ising_eigsh.py WIDTH WEIGHT

A broken bond has the weight. The matrix is symmetric, with half of a row's own bonds on either side of those between
the rows, which are applied site by site.
"""

import sys

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, eigsh  # type: ignore[import-not-found, import-untyped, unused-ignore]

width, weight = int(sys.argv[1]), float(sys.argv[2])
rows = np.arange(1 << width)
unlike = rows ^ (rows >> 1 | (rows & 1) << width - 1)
half_row = weight ** (sum(unlike >> site & 1 for site in range(width)) / 2)


def transfer(vector: NDArray[np.float64]) -> NDArray[np.float64]:
    vector = half_row * vector.ravel()
    for site in range(width):
        spins = vector.reshape(-1, 2, 1 << site)
        vector = (spins + weight * spins[:, ::-1]).ravel()
    return half_row * vector


matrix = LinearOperator((1 << width, 1 << width), transfer, dtype=np.float64)
print(*sorted(eigsh(matrix, k=2, which="LA", tol=1e-12, return_eigenvectors=False), reverse=True))
