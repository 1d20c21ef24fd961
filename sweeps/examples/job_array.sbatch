#!/bin/sh
# One shard of a sweep for each task of a Slurm job array. A task that is requeued goes on where it stopped.
#
#   job=$(sbatch --parsable --array=0-15 --cpus-per-task=4 job_array.sbatch shards model.tflite --width 32:5000)
#   sbatch --dependency=afterok:$job --wrap 'ledge merge shards/*.csv --csv sweep.csv'
#
# The array must count from 0 in steps of 1. To run some of its tasks again, set SHARDS to the size of the whole.
#SBATCH --job-name=ledge
#SBATCH --requeue
set -eu

folder=$1
shift
mkdir -p "$folder"
exec "${LEDGE:-ledge}" sweep "$@" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" --csv "$folder/$SLURM_ARRAY_TASK_ID.csv" --resume
