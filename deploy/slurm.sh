#!/bin/bash
# One run on a Slurm cluster: sbatch deploy/slurm.sh WORKSPACE SOURCE...
# Submit it from the virtual environment that has iiifwr[cluster]. If its time runs out, submit it again: it resumes.
#SBATCH --job-name=iiifwr
#SBATCH --ntasks=32
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=2G
#SBATCH --time=12:00:00
set -euo pipefail

workspace=$1
shift

# Dask runs whatever code it is sent, and other users share this network. Only holders of this job's key may connect.
keys=$(mktemp -d "$PWD/.dask-keys-XXXXXX")
trap 'jobs -p | xargs -r kill; wait; rm -r "$keys"' EXIT
openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=iiifwr -keyout "$keys/key" -out "$keys/cert" 2>/dev/null
export DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=True DASK_DISTRIBUTED__COMM__TLS__CA_FILE="$keys/cert"
for role in SCHEDULER WORKER CLIENT; do
    export "DASK_DISTRIBUTED__COMM__TLS__${role}__CERT=$keys/cert" "DASK_DISTRIBUTED__COMM__TLS__${role}__KEY=$keys/key"
done

scheduler="tls://${SLURMD_NODENAME}:$((20000 + SLURM_JOB_ID % 10000))"
dask scheduler --host "$scheduler" --no-dashboard --dashboard-address 127.0.0.1:0 &
srun dask worker "$scheduler" --nthreads 1 --no-dashboard --dashboard-address 127.0.0.1:0 &

iiifwr run "$@" --workspace "$workspace" --scheduler "$scheduler"
