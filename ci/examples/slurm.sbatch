#!/usr/bin/env bash
#SBATCH --job-name=ncclmem
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --time=00:20:00
#
# It expects a built ncclmem in ncclmem/. Compute nodes are often offline, so on the login node:
#
#     ncclmem/build/ncclmem fetch --matrix smoke
#     sbatch --wait ncclmem/ci/examples/slurm.sbatch [--update]
set -euo pipefail
# The matrix has a case on emulated HCAs, which reach only one node.
ncclmem/ci/gate "$@" smoke nccl-baseline.csv --allow-skipped --offline --launcher 'srun --mpi=pmix'
