#!/bin/bash
# A throwaway Slurm cluster on loopback, with two nodes of two fake GPUs each, run by the caller.
# Usage: local_slurm.sh up|down FOLDER. The folder's path must be short, because it holds a socket.
# PORT, MIN_JOB_AGE and PREEMPT_MODE in the environment change its settings.
set -euo pipefail
PATH=$PATH:/usr/sbin
folder=$(realpath -m "$2")
export SLURM_CONF=$folder/slurm.conf

eventually() {
    for _ in $(seq 150); do
        if "$@" &>/dev/null; then return; fi
        sleep 0.2
    done
    return 1
}
both_nodes_idle() { [[ $(sinfo --noheader --partition main --states idle --format %D) == 2 ]]; }
no_jobs() { [[ -z $(squeue --noheader) ]]; }
# A process counts only if it is this cluster's, since a pid file can be stale.
ours() { grep -qzxF "SLURM_CONF=$SLURM_CONF" "/proc/$1/environ" 2>/dev/null; }
ended() { ! ours "$1"; }

up() {
    local port=${PORT:-16817} host
    host=$(hostname -s)
    # The daemons bind to the address of the host's name.
    if [[ $(getent ahostsv4 "$(hostname)") != 127.* ]]; then
        echo "$(hostname) must resolve to a loopback address" >&2
        exit 1
    fi
    mkdir -p "$folder"/{bin,state,n1,n2}
    cd "$folder"
    cat >slurm.conf <<CONF
ClusterName=test
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
# A requeued job cannot start until its old credential has expired.
AuthInfo=socket=$folder/munge.sock,cred_expire=10
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/%n
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/%n.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/%n.log
MailProg=/bin/true
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
KillWait=10
MinJobAge=${MIN_JOB_AGE:-300}
PreemptType=preempt/partition_prio
PreemptMode=${PREEMPT_MODE:-REQUEUE}
GresTypes=gpu
SlurmdParameters=config_overrides
NodeName=DEFAULT CPUs=8 RealMemory=32000 Gres=gpu:fake:2
NodeName=n1 NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + 1))
NodeName=n2 NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + 2))
PartitionName=main Nodes=n1,n2 PriorityTier=1 Default=YES
PartitionName=urgent Nodes=n1,n2 PriorityTier=2 PreemptMode=OFF
CONF
    echo CgroupPlugin=cgroup/v1 >cgroup.conf
    # Slurm hands out a GPU only if its file is a character device.
    ln -s /dev/null gpu0
    ln -s /dev/zero gpu1
    echo "Name=gpu Type=fake File=$folder/gpu[0-1]" >gres.conf
    # Snakemake removes SLURM_CONF from the environment of its srun.
    printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >bin/srun
    chmod +x bin/srun

    mungekey --create --keyfile=munge.key
    munged --force --origin=127.0.0.1 --socket="$folder/munge.sock" --key-file="$folder/munge.key" \
        --pid-file="$folder/munged.pid" --log-file="$folder/munged.log" --seed-file="$folder/munge.seed"
    slurmctld
    slurmd -N n1
    slurmd -N n2
    eventually both_nodes_idle
}

down() {
    if ours "$(cat "$folder/slurmctld.pid" 2>/dev/null)"; then
        squeue --noheader --format %F | xargs -r scancel || true
        eventually no_jobs || true
    fi
    for daemon in n1 n2 slurmctld munged; do
        pid=$(cat "$folder/$daemon.pid" 2>/dev/null) || continue
        if ours "$pid"; then
            kill "$pid"
            eventually ended "$pid" || kill -KILL "$pid"
        fi
    done
}

case $1 in up | down) "$1" ;; *) exit 2 ;; esac
