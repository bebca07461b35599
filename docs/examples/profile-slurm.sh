#!/bin/bash
# Runs one plan on every node of a job, and gathers the results in ./slurm-JOB.db. From a folder that the nodes share:
#   sbatch --nodes 200 profile-slurm.sh plan.toml
#SBATCH --exclusive
#SBATCH --ntasks-per-node=1
#SBATCH --mem=0
set -u
study=slurm-$SLURM_JOB_ID
mkdir "$study"

# Each node records on its own disk, since SQLite's log needs a local file.
profile_node() {
  local own
  own=$(mktemp -d -p /var/tmp) || return
  wattbench run "$1" --study "$2" --disk "$own" --db "$own/node.db"
  wattbench export --db "$own/node.db" -o "$2/$SLURMD_NODENAME.db" && rm -r "$own"
}

# A node that fails, or is slow, ends no other.
srun --kill-on-bad-exit=0 --wait=0 --cpu-bind=none bash -c "$(declare -f profile_node); profile_node \"\$@\"" - "$1" "$study"
wattbench merge --db "$study.db" "$study"/*.db
