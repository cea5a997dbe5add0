# shellcheck shell=sh
# Each deployment file passes its own program's check.
. "$SOURCE/tools/packaging/checks/support.sh"

deploy=$SOURCE/tools/deploy

mkdir app.service.d
printf '[Service]\nExecStart=/bin/true\n' >app.service
cp "$deploy/systemd.conf" app.service.d/redial.conf
silently systemd-analyze verify ./app.service

{
    echo "module(load=\"imuxsock\" SysSock.Name=\"$PWD/log\")"
    sed "s|/var/log/|$PWD/|" "$deploy/rsyslog.conf"
} >rsyslog.conf
rsyslogd -N1 -f rsyslog.conf
rsyslogd -n -f "$PWD/rsyslog.conf" -i "$PWD/rsyslog.pid" &
started="$started $!"
eventually test -S log
must_retry env REDIAL_LOG="syslog:$PWD/log" "$BUILD/redial" run curl
must_abort env REDIAL_LOG="syslog:$PWD/log" "$BUILD/redial" run curl
eventually grep reason=not_idempotent redial-aborts.log
[ "$(wc -l <redial-aborts.log)" = 1 ]

# The series is the tool's own, from that abort.
series=$("$BUILD/redial" stats --prometheus | sed -n 's/^\(redial_aborts_total.*\) 1$/\1/p')
cat >alerts.yml <<TEST
rule_files: ['$deploy/prometheus.yml']
tests:
  - interval: 1m
    input_series:
      - {series: '$series', values: 0 0 0 1x20}
      - {series: 'redial_aborts_total{mode="enforce",reason="persistent"}', values: 0+1x20}
      - {series: 'redial_aborts_total{mode="observe",reason="attempts"}', values: 0+1x20}
    alert_rule_test:
      - {eval_time: 2m, alertname: RedialAborts, exp_alerts: []}
      - {eval_time: 20m, alertname: RedialAborts, exp_alerts: []}
      - eval_time: 5m
        alertname: RedialAborts
        exp_alerts:
          - exp_labels: {severity: warning, origin: '$url', reason: not_idempotent}
            exp_annotations: {summary: 'Calls to $url fail and redial gave up: not_idempotent'}
TEST
promtool check rules "$deploy/prometheus.yml"
promtool test rules alerts.yml

# --local asks no cluster.
export KUBECONFIG=/dev/null
cat >app.yaml <<'DEPLOYMENT'
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  template:
    spec:
      containers: [{name: app, image: app, env: [{name: OWN, value: kept}]}]
DEPLOYMENT
[ "$(kubectl patch --local -f app.yaml --patch-file "$deploy/kubernetes/patch.yaml" \
    -o 'jsonpath={..containers[*].image} {..containers[*].env[*].name}')" = \
    'app LD_PRELOAD REDIAL_CONFIG OWN' ]
kubectl label --local -f "$deploy/kubernetes/configmap.yaml" checked=yes \
    -o 'jsonpath={.data.redial\.ini}' >mounted.ini
grep mode mounted.ini
"$BUILD/redial" check mounted.ini
