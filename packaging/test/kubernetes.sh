#!/usr/bin/env bash
# Has a Kubernetes API server validate the manifest, and mines with its container's arguments and
# config. No pod runs.
#
#   kubernetes.sh FOLDER_OF_PROGRAMS
# shellcheck source=packaging/test/lib.sh
. "$(dirname "$0")/lib.sh"
isolate "$@"
need etcd kube-apiserver kubectl openssl jq curl

manifest=$(dirname "$0")/../kubernetes/adit.yaml
token=$(openssl rand -hex 16)

kube() {
	HOME=$work kubectl --kubeconfig /dev/null --server https://127.0.0.1:6443 --certificate-authority $work/apiserver.crt \
		--token "$token" --namespace adit --warnings-as-errors "$@"
}

openssl genrsa -out $work/accounts.key 2048 2>/dev/null
echo "$token,test,test,system:masters" >$work/tokens.csv
etcd --data-dir $work/etcd --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
	--listen-peer-urls http://127.0.0.1:2380 >$work/etcd.log 2>&1 &
kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 --advertise-address 127.0.0.1 \
	--endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24 --cert-dir $work --token-auth-file $work/tokens.csv \
	--service-account-issuer test --service-account-key-file $work/accounts.key --service-account-signing-key-file $work/accounts.key \
	>$work/apiserver.log 2>&1 &
eventually "the API server is ready" kube get --raw /readyz

kube apply --validate=strict -f "$manifest" >$work/kubectl.log
pass "the API server takes the manifest"

misspelt=$(sed s/readinessProbe/readynessProbe/ "$manifest" | kube apply --dry-run=server --validate=strict -f - 2>&1) || true
[[ $misspelt == *'unknown field'*readynessProbe* ]] || fail "a misspelt field was not refused: $misspelt"

# A cluster's controllers and NVIDIA's installer would make these two.
kube create serviceaccount default >>$work/kubectl.log
kube create -f - >>$work/kubectl.log <<<'{"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "nvidia"}, "handler": "nvidia"}'
kube get daemonset adit -o json | jq '{apiVersion: "v1", kind: "Pod", metadata: {name: "adit"}, spec: .spec.template.spec}' >$work/pod.json
eventually "the pod is admitted" kube create --dry-run=server --validate=strict -f $work/pod.json
pass "it admits the pod under the restricted security standard"

container() { jq -r ".spec.containers[0] | $1" $work/pod.json; }
start_pool "$1/adit" $work/pool.log
kube get configmap adit -o json | jq -r '.data["config.json"]' | sed "s/pool.example:3333/$pool_address/" >$work/config.json
mapfile -t arguments < <(container '.args[]' | sed "s|/etc/adit|$work|")
node_name=$(container '.env[] | select(.valueFrom.fieldRef.fieldPath == "spec.nodeName") | .name')
port=$(container '.ports[0].containerPort')
user=$(jq .spec.securityContext.runAsUser $work/pod.json)
# As in the pod, adit is process 1, and its home is an emptyDir that anyone can write to.
install -D -t $work/bin "$1"/*
install -d -m 777 $work/home
unshare --pid --mount-proc --kill-child --setuid "$user" --setgid "$user" \
	env -i HOME=$work/home ADIT_USER=wallet "$node_name=node3" $work/bin/adit "${arguments[@]}" -d cpu -t 1 >$work/adit.log 2>&1 &
eventually "the node mines under its own name" status "$port" '.accepted > 0 and .pools[0].user == "wallet.node3"'
eventually "the probe passes" curl --silent --fail --noproxy '*' "http://127.0.0.1:$port$(container .readinessProbe.httpGet.path)"
pass "the container's arguments and config mine under the node's name"
