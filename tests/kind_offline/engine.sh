#!/bin/bash
# The first process of the new namespaces: starts Docker, gives it the node image, and runs the command.
# Usage: engine.sh PACKAGES SCRATCH NODE_FILES NODE_IMAGE COMMAND...
set -euo pipefail
packages=$1 scratch=$2 node_files=$3 node_image=$4
shift 4
[ $$ = 1 ] || { echo "engine.sh must only run in namespaces of its own; use run.py" >&2; exit 4; }

# Mounted afresh, /sys shows only our network, and the cgroups only our own subtree.
mount -t sysfs sysfs /sys
mount -t tmpfs tmpfs /sys/fs/cgroup
while IFS=: read -r _ controllers _; do
  [ -n "$controllers" ] || continue
  mkdir "/sys/fs/cgroup/${controllers#name=}"
  mount -t cgroup -o "${controllers/name=/none,name=}" cgroup "/sys/fs/cgroup/${controllers#name=}"
done </proc/self/cgroup

# Docker writes to all of these.
mkdir "$scratch"/{etc,etc-work}
mount -t overlay -o "lowerdir=/etc,upperdir=$scratch/etc,workdir=$scratch/etc-work" overlay /etc
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /opt
rm -f /etc/resolv.conf
echo "nameserver 127.0.0.1" >/etc/resolv.conf
"$PYTHON" -c 'import pyroute2; pyroute2.IPRoute().link("set", index=1, state="up")'

PATH=$packages/usr/sbin:$packages/usr/bin:$(dirname "$PYTHON"):/usr/sbin:/usr/bin:/sbin:/bin \
  LD_LIBRARY_PATH=$(echo "$packages"/usr/lib/*-linux-gnu) XTABLES_LIBDIR=$(echo "$packages"/usr/lib/*/xtables) \
  dockerd --host="$DOCKER_HOST" --data-root="$scratch/docker" --storage-driver=overlay2 --config-file=<(echo '{}') \
  --exec-opt=native.cgroupdriver=cgroupfs --add-runtime="ours=$(dirname "$0")/runtime" --default-runtime=ours \
  >"$scratch/dockerd.log" 2>&1 &
engine=$!
mkdir /run/client
ln -s "$packages/usr/bin/docker" /run/client/docker
export PATH=/run/client:$PATH
until docker info >/dev/null 2>&1; do
  kill -0 "$engine" 2>/dev/null || { tail "$scratch/dockerd.log" >&2; exit 3; }
  sleep 0.2
done

docker import --change 'ENTRYPOINT ["tini", "--", "entrypoint"]' \
  --change 'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' "$node_files" "$node_image" >/dev/null
"$@" && status=0 || status=$?

if [ -n "$(docker ps --all --quiet)" ]; then
  echo "these containers were left behind:" >&2
  docker ps --all >&2
  exit 3
fi
exit "$status"
