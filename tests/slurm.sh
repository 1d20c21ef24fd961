#!/bin/sh
# Runs sweeps/examples/job_array.sbatch on a private one-node Slurm, and compares the merged shards with a plain run.
# It needs root and Debian's slurm-wlm and munge, so it is not among the default tests. Usage: tests/slurm.sh [LEDGE]
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
LEDGE=$(realpath "${1:-$root/build/ledge}")
work=$(mktemp -d)
export LEDGE SLURM_CONF="$work/slurm.conf"
daemons=
# shellcheck disable=SC2086  # One word for each process.
trap 'kill $daemons; wait; rm -rf "$work"' EXIT
cd "$work"
chmod 755 .
mkdir state spool

cat > slurm.conf <<CONF
ClusterName=ledge
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=one Default=YES
CONF

mungekey --create --keyfile munge.key
munged --foreground --socket "$work/munge.socket" --key-file "$work/munge.key" --pid-file "$work/munge.pid" \
  --seed-file "$work/munge.seed" 2> munge.log &
daemons=$!
timeout 30 sh -c 'until [ -S munge.socket ]; do sleep 0.2; done'
slurmctld -D 2> slurmctld.log &
daemons="$daemons $!"
slurmd -D -N one 2> slurmd.log &
daemons="$daemons $!"
timeout 60 sh -c 'until sinfo --noheader --format %t | grep -qx idle; do sleep 1; done' || { tail ./*.log; exit 1; }

set -- text_reader --width 32:2000 --height 32,64
job=$(sbatch --parsable --array=0-3 "$root/sweeps/examples/job_array.sbatch" shards "$@")
# shellcheck disable=SC2016  # The job expands it.
timeout 180 sbatch --wait --dependency="afterok:$job" --wrap '"$LEDGE" merge shards/*.csv --csv merged.csv' ||
  { tail ./*.log ./*.out; exit 1; }
"$LEDGE" sweep "$@" --csv plain.csv > /dev/null
cmp merged.csv plain.csv
echo "4 shards on $(sinfo --version) equal the plain run: $(wc -l < merged.csv) lines"
