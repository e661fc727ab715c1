# The examples of the OpenAPI document, by operation id. A test holds each one to its schema.

oneshot_jobs_create:
  request: {file: ferry.jsonl, name: new prompt, metrics: faithfulness, reuse: true}
  reply:
    eval_uid: &job_uid 46cd597f-49ef-4004-9551-c26595c38a25
    status: pending
    message: One-shot evaluation enqueued
    warnings: []

oneshot_jobs_get:
  reply: &job
    eval_uid: *job_uid
    name: new prompt
    params: {k: 3, branch: main}
    definitions: {}
    mask: []
    status: completed
    rows_evaluated: 8
    columns_detected: &columns [user_input, response, retrieved_contexts]
    metrics_computed: [faithfulness]
    metrics_skipped: &skipped
      response_relevancy: It is not among the metrics that were asked for.
    summary:
      faithfulness: {mean: 0.645833, p10: 0.0, p50: 0.833333, p90: 1.0, count: 8}
    analysis:
      metrics:
        faithfulness: {ci95: [0.277653, 1.0], histogram: [2, 0, 0, 0, 0, 1, 1, 0, 0, 4], nulls: {}}
      diagnoses: {ok: 4, hallucination: 4}
    result_path: eef0dc71-faf7-4025-860a-4c7181390ac7/evaluations/46cd597f-49ef-4004-9551-c26595c38a25/result.json
    error: null
    waiting_reason: null
    warnings: []
    judge: &judge {kind: openai, model: gpt-6-luna, embedding_model: text-embedding-3-small}
    judge_name: default
    progress: {rows_done: 8, rows_total: 8}
    seconds_left: null
    usage: &job_usage
      {judge_calls: 16, prompt_tokens: 10425, completion_tokens: 686, embedding_tokens: 0, cells_reused: 0}
    created_at: "2026-03-02T09:14:14.718257Z"
    started_at: "2026-03-02T09:14:14.810842Z"
    completed_at: "2026-03-02T09:14:21.754273Z"

oneshot_jobs_list:
  reply: {next: null, jobs: [*job]}

oneshot_jobs_delete:
  reply: {message: Deleted job 46cd597f-49ef-4004-9551-c26595c38a25}

oneshot_jobs_rows:
  reply:
    next: MQ.W6L9iTDGS_2pwV-7pTxfn0o4FfX64NkzvJIQ9hNCe3o
    rows:
      - row_id: 3
        user_input: &question How much is an adult return ticket?
        response: &answer An adult return ticket costs 18 euros. Lunch is included.
        retrieved_contexts: &contexts [An adult return ticket costs 18 euros. Children under five travel free.]
        reference: null
        metadata: {topic: fares}
        metrics: {faithfulness: 0.5}
        null_reasons: {}
        diagnosis: hallucination
        evidence: &evidence
          faithfulness:
            claims:
              - {text: An adult return ticket costs 18 euros., supported: true, reason: The context gives this price.}
              - {text: Lunch is included., supported: false, reason: The context does not mention lunch.}

oneshot_results_create:
  request: {eval_uid: *job_uid}
  reply:
    success: true
    message: Results for eval 46cd597f-49ef-4004-9551-c26595c38a25
    result:
      eval_uid: *job_uid
      success: true
      expires_at: "2026-03-02T10:15:00Z"
      files:
        result.json: https://evalsvc.example.com/files/eef0dc71-faf7-4025-860a-4c7181390ac7/evaluations/46cd597f-49ef-4004-9551-c26595c38a25/result.json?signature=1vwK2p
      missing_files: []
      error: null

oneshot_estimate:
  request: {file: ferry.jsonl, metrics: faithfulness}
  reply:
    rows_total: 8
    columns_detected: *columns
    metrics_planned: [faithfulness]
    metrics_skipped: *skipped
    warnings: []
    usage: *job_usage

oneshot_compare:
  reply:
    outcome: holds
    tolerance: 0.05
    paired_rows: 200
    unpaired_rows: {baseline: [], candidate: [200]}
    metrics:
      faithfulness:
        {baseline: 0.84, candidate: 0.89, delta: 0.05, ci95: [0.021, 0.079], count: 200, verdict: better}
    regressions: []
    doubts: []
    warnings: []
    agreement: null
    lost_scores: []
    losses: []
    gains: &gains
      - user_input: *question
        deltas: {faithfulness: 0.5}
        reason: null
        baseline: {row_id: 3, response: *answer, metrics: {faithfulness: 0.5}}
        candidate: {row_id: 3, response: It costs 18 euros., metrics: {faithfulness: 1.0}}
    most_changed: *gains

tracks_create:
  request: {name: ferry bot, sample_rate: 0.25, retention_days: 90}
  reply: &track
    track_uid: &track_uid 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
    name: ferry bot
    active: true
    metrics: null
    sample_rate: 0.25
    daily_token_budget: null
    retention_days: 90
    contexts_from_prompt: false
    mask: [email, phone]
    judge: default
    created_at: "2026-03-02T08:00:04.689313Z"

tracks_list:
  reply: {next: null, tracks: [*track]}

tracks_update:
  request: {active: false}
  reply: {<<: *track, active: false}

tracks_get:
  reply:
    <<: *track
    traces: {waiting: 2, scored: 120, not_a_query: 31, sampled_out: 355, over_budget: 0, failed: 0}
    oldest_waiting_at: "2026-03-02T09:59:55.120433Z"
    waiting_reason: null
    missing_inputs: {}
    metrics_skipped: {}
    feedback: {waiting: 1, dropped: 0}
    usage_today:
      {judge_calls: 600, prompt_tokens: 323760, completion_tokens: 20160, embedding_tokens: 2880, cells_reused: 0}

tracks_delete:
  reply: {message: Deleted track 8e4c898f-98dc-41cb-8c3c-c88a36158c3b}

tracks_feedback_create:
  request: {trace_id: 5b8efff798038103d269b633813fc60c, good: false, comment: That is last year's timetable.}
  reply: {message: The feedback was received.}

ingest_traces:
  request:
    resourceSpans:
      - scopeSpans:
          - spans:
              - traceId: &trace_id 7c1e52b09a3d4f68b2e04d91c6a7f335
                spanId: &span_id a41f09c27be3d856
                name: answer
                startTimeUnixNano: "1772443800000000000"
                endTimeUnixNano: "1772443801250000000"
                attributes:
                  - {key: evalsvc.user_input, value: {stringValue: *question}}
                  - {key: evalsvc.response, value: {stringValue: *answer}}
  reply: {}

tracks_queries_list:
  reply:
    next: null
    track_uid: *track_uid
    queries:
      - &query
        trace_id: *trace_id
        position: 0
        state: scored
        reason: null
        user_input: *question
        response: *answer
        started_at: "2026-03-02T09:30:00Z"
        latency_ms: 1250.0
        status: ok
        error: null
        metrics: {faithfulness: 0.5, response_relevancy: 0.91, context_relevance: 1.0}
        null_reasons: {}
        diagnosis: hallucination

tracks_queries_get:
  reply:
    <<: *query
    retrieved_contexts: *contexts
    reference: null
    metadata: {service.name: ferry-bot, user.id: "42"}
    evidence: *evidence
    track_uid: *track_uid
    nothing_retrieved: false
    telemetry_loss: null
    missing_inputs: {}
    retrieved_context_ids: null
    model: gpt-6-sol
    tokens: {prompt: 310, completion: 14, total: 324}
    judge: *judge
    usage: {judge_calls: 5, prompt_tokens: 2698, completion_tokens: 168, embedding_tokens: 24, cells_reused: 0}
    sources:
      user_input: [{span_id: *span_id, span: answer, attribute: evalsvc.user_input}]
      response: [{span_id: *span_id, span: answer, attribute: evalsvc.response}]

tracks_stats:
  reply:
    track_uid: *track_uid
    buckets:
      - start: "2026-03-02T09:00:00Z"
        count: 64
        errors: 1
        diagnoses: {ok: 55, hallucination: 8, unknown: 1}
        unscored: {count: 190, errors: 2}
        latency_ms: {p50: 1180.0, p95: 2940.0}
        tokens: {prompt: 19840, completion: 1216, total: 21056}
        metrics:
          faithfulness: {count: 63, mean: 0.87, ci95: [0.82, 0.92]}

tracks_export:
  reply: |
    {"user_input":"How much is an adult return ticket?","response":"It costs 18 euros.","retrieved_contexts":["An adult return ticket costs 18 euros."],"reference":null,"trace_id":"7c1e52b09a3d4f68b2e04d91c6a7f335","started_at":"2026-03-02T09:30:00Z"}

tracks_alerts_create:
  request: {kind: metric_floor, metric: faithfulness, threshold: 0.8, url: "https://hooks.example.com/evalsvc"}
  reply:
    <<: &rule
      alert_uid: &alert_uid 1b7d3e60-52c4-4a8f-9d17-f0a6c2e84b59
      name: &rule_name faithfulness is worse than 0.8
      kind: metric_floor
      metric: faithfulness
      threshold: 0.8
      minutes: null
      url: https://hooks.example.com/evalsvc
      format: webhook
      active: true
      ready: true
      not_ready_reason: null
      url_gone_at: null
      firing_since: null
      message: null
      created_at: "2026-03-02T08:05:40.204117Z"
    secret: whsec_ZXhhbXBsZQ==

tracks_alerts_list:
  reply: {next: null, alerts: [*rule]}

tracks_alerts_get:
  reply: *rule

tracks_alerts_update:
  request: {threshold: 0.75}
  reply: {<<: *rule, name: faithfulness is worse than 0.75, threshold: 0.75}

tracks_alerts_test:
  reply: &delivery
    delivery_uid: c95a0f12-7e3b-4d66-8a41-3d2b9e5f70c8
    status: delivered
    attempts: 1
    error: null
    payload:
      type: alert.test
      timestamp: "2026-03-02T08:06:02.551870+00:00"
      data:
        alert_uid: *alert_uid
        rule: *rule_name
        kind: metric_floor
        metric: faithfulness
        track_uid: *track_uid
        track: ferry bot
        message: This is a test.
        recovered: null
        link: https://evalsvc.example.com/tracks/8e4c898f-98dc-41cb-8c3c-c88a36158c3b
        examples: []
    created_at: "2026-03-02T08:06:02.552204Z"
    next_attempt_at: null

tracks_alerts_deliveries:
  reply: {next: null, deliveries: [*delivery]}

tracks_alerts_history:
  reply:
    next: null
    events:
      - event_uid: 6f2c81d4-0b9a-4c35-a7e2-58d3f1b06c97
        type: alert.resolved
        rule: *rule_name
        message: faithfulness is back at 0.83.
        recovered: true
        trace_ids: []
        positions: []
        created_at: "2026-03-02T11:40:12.310552Z"

project_get:
  reply: {project_uid: eef0dc71-faf7-4025-860a-4c7181390ac7, name: Support bot, role: member}

judges_list:
  reply:
    judges:
      - {name: default, kind: openai, model: gpt-6-luna, default: true}

metrics_create:
  request: {name: cites_source, kind: pattern, pattern: '\[\d+\]'}
  reply:
    name: cites_source
    kind: pattern
    pattern: '\[\d+\]'
    higher_is_better: true
    meaning: ""
    created_at: "2026-03-02T09:14:14.718257Z"

oneshot_jobs_topics:
  reply: &topics
    status: ready
    reason: null
    topics:
      - topic_id: 0b0c5a52-6f0e-4a53-9d0b-7a1d2c3e4f50
        name: Refund
        examples: ["How do I get a refund?", "When will my refund arrive?"]
        count: 25
        bad_answers: 16
        diagnosis: retrieval_miss
        diagnoses: {retrieval_miss: 16, ok: 9}
        problems: 0.64
        metrics:
          context_relevance: {mean: 0.36, ci95: [0.157781, 0.562219], count: 25}
        worse_on: [context_relevance]
        more_problems: true
        trend: null
        repeated: null
    overall:
      count: 45
      diagnoses: {ok: 29, retrieval_miss: 16}
      problems: 0.355556
      metrics:
        context_relevance: {mean: 0.644444, ci95: [0.499008, 0.789881], count: 45}
    other:
      count: 20
      diagnoses: {ok: 20}
      problems: 0.0
      metrics:
        context_relevance: {mean: 1.0, ci95: [1.0, 1.0], count: 20}
    left_out: {other: 20, no_question: 3, waiting: 0, unscored: 0}
    placed_by_words: 0

tracks_topics:
  reply: *topics

tracks_sessions_get:
  reply: {track_uid: *track_uid, session_id: chat-42, queries: [*query], left_out: 0}

tracks_queries_delete:
  reply: {erased: 1, message: Erased trace 4bf92f3577b34da6a3ce929d0e0e4736}

tracks_erase:
  request: {metadata: {user.id: u7}}
  reply: {erased: 3}
