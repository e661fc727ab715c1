openapi: 3.0.3
info:
  title: evalsvc
  version: 0.1.0
  description: Scores the answers of RAG systems, from datasets and from traces. Every
    route also answers without its leading `/api`. Later releases may add keys to
    any reply, and values to any enum but `JobStatus`.
paths:
  /api/v1/eval/ingest/v1/traces:
    post:
      operationId: ingest_traces
      description: Receive an OTLP trace export, with a key of either scope. Errors
        are `google.rpc.Status`.
      parameters:
      - in: header
        name: evalsvc-track-uid
        schema:
          type: string
        description: The track. One of the two is required.
      - in: header
        name: neurolinker-track-uid
        schema:
          type: string
        description: The track. One of the two is required.
      tags:
      - tracking
      requestBody:
        content:
          application/x-protobuf:
            schema:
              type: string
              format: binary
          application/json:
            schema:
              type: object
              properties:
                resourceSpans:
                  type: array
                  items:
                    type: object
            example:
              resourceSpans:
              - scopeSpans:
                - spans:
                  - traceId: 7c1e52b09a3d4f68b2e04d91c6a7f335
                    spanId: a41f09c27be3d856
                    name: answer
                    startTimeUnixNano: '1772443800000000000'
                    endTimeUnixNano: '1772443801250000000'
                    attributes:
                    - key: evalsvc.user_input
                      value:
                        stringValue: How much is an adult return ticket?
                    - key: evalsvc.response
                      value:
                        stringValue: An adult return ticket costs 18 euros. Lunch
                          is included.
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/x-protobuf:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                type: object
                properties:
                  partialSuccess:
                    type: object
                    properties:
                      rejectedSpans:
                        type: string
                        format: int64
                      errorMessage:
                        type: string
              example: {}
          description: The spans are committed, but for any that `partialSuccess`
            counts.
        '400':
          content:
            application/x-protobuf:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                type: object
                properties:
                  message:
                    type: string
                required:
                - message
          description: No track is named, or the body cannot be decoded.
        '401':
          content:
            application/x-protobuf:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                type: object
                properties:
                  message:
                    type: string
                required:
                - message
          description: The key is missing, unknown or revoked.
        '404':
          content:
            application/x-protobuf:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                type: object
                properties:
                  message:
                    type: string
                required:
                - message
          description: The track is unknown, someone else's or disabled.
        '413':
          content:
            application/x-protobuf:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                type: object
                properties:
                  message:
                    type: string
                required:
                - message
          description: The body is over 64 MiB, before or after decompression.
        '415':
          content:
            application/x-protobuf:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                type: object
                properties:
                  message:
                    type: string
                required:
                - message
          description: The Content-Encoding is not gzip, deflate or none.
        '503':
          content:
            application/x-protobuf:
              schema:
                type: string
                format: binary
            application/json:
              schema:
                type: object
                properties:
                  message:
                    type: string
                required:
                - message
          description: The database does not answer, or too many traces are waiting.
            Send the batch again after `Retry-After`.
  /api/v1/eval/oneshot/compare:
    get:
      operationId: oneshot_compare
      description: Compare two completed jobs, question by question.
      parameters:
      - in: query
        name: baseline
        schema:
          type: string
        required: true
      - in: query
        name: candidate
        schema:
          type: string
        required: true
      tags:
      - one-shot
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
              example:
                paired_rows: 200
                unpaired_rows:
                  baseline: []
                  candidate:
                  - 200
                metrics:
                  faithfulness:
                    baseline: 0.84
                    candidate: 0.89
                    delta: 0.05
                    ci95:
                    - 0.021
                    - 0.079
                    count: 200
                    verdict: better
                regressions: []
                warnings: []
                most_changed:
                - user_input: How much is an adult return ticket?
                  deltas:
                    faithfulness: 0.5
                  baseline:
                    row_id: 3
                    response: An adult return ticket costs 18 euros. Lunch is included.
                    metrics:
                      faithfulness: 0.5
                  candidate:
                    row_id: 3
                    response: It costs 18 euros.
                    metrics:
                      faithfulness: 1.0
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/oneshot/estimate:
    post:
      operationId: oneshot_estimate
      description: Check a dataset and say what scoring it would cost. Nothing is
        stored or scored.
      tags:
      - one-shot
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadRequest'
            example:
              file: ferry.jsonl
              metrics: faithfulness
        required: true
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Estimate'
              example:
                rows_total: 8
                columns_detected:
                - user_input
                - response
                - retrieved_contexts
                metrics_planned:
                - faithfulness
                metrics_skipped:
                  response_relevancy: It is not among the metrics that were asked
                    for.
                warnings: []
                usage:
                  judge_calls: 16
                  prompt_tokens: 10425
                  completion_tokens: 686
                  embedding_tokens: 0
                  cells_reused: 0
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/oneshot/jobs:
    get:
      operationId: oneshot_jobs_list
      description: List your jobs, newest first.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
        description: The `next` of the page before.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      tags:
      - one-shot
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobPage'
              example:
                next: null
                jobs:
                - eval_uid: 46cd597f-49ef-4004-9551-c26595c38a25
                  name: new prompt
                  status: completed
                  rows_evaluated: 8
                  columns_detected:
                  - user_input
                  - response
                  - retrieved_contexts
                  metrics_computed:
                  - faithfulness
                  metrics_skipped:
                    response_relevancy: It is not among the metrics that were asked
                      for.
                  summary:
                    faithfulness:
                      mean: 0.645833
                      p10: 0.0
                      p50: 0.833333
                      p90: 1.0
                      count: 8
                  analysis:
                    metrics:
                      faithfulness:
                        ci95:
                        - 0.277653
                        - 1.0
                        histogram:
                        - 2
                        - 0
                        - 0
                        - 0
                        - 0
                        - 1
                        - 1
                        - 0
                        - 0
                        - 4
                        nulls: {}
                    diagnoses:
                      ok: 4
                      hallucination: 4
                  result_path: eef0dc71-faf7-4025-860a-4c7181390ac7/evaluations/46cd597f-49ef-4004-9551-c26595c38a25/result.json
                  error: null
                  waiting_reason: null
                  warnings: []
                  judge:
                    kind: openai
                    model: gpt-4o-mini
                    embedding_model: text-embedding-3-small
                  progress:
                    rows_done: 8
                    rows_total: 8
                  usage:
                    judge_calls: 16
                    prompt_tokens: 10425
                    completion_tokens: 686
                    embedding_tokens: 0
                    cells_reused: 0
                  created_at: '2026-03-02T09:14:14.718257Z'
                  started_at: '2026-03-02T09:14:14.810842Z'
                  completed_at: '2026-03-02T09:14:21.754273Z'
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
    post:
      operationId: oneshot_jobs_create
      description: Upload a dataset and queue it for scoring.
      tags:
      - one-shot
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadRequest'
            example:
              file: ferry.jsonl
              name: new prompt
              metrics: faithfulness
              reuse: true
        required: true
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobCreated'
              example:
                eval_uid: 46cd597f-49ef-4004-9551-c26595c38a25
                status: pending
                message: One-shot evaluation enqueued
                warnings: []
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '429':
          $ref: '#/components/responses/TooManyJobs'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/oneshot/jobs/{eval_uid}:
    get:
      operationId: oneshot_jobs_get
      description: Poll a job.
      parameters:
      - in: path
        name: eval_uid
        schema:
          type: string
        required: true
      tags:
      - one-shot
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobState'
              example:
                eval_uid: 46cd597f-49ef-4004-9551-c26595c38a25
                name: new prompt
                status: completed
                rows_evaluated: 8
                columns_detected:
                - user_input
                - response
                - retrieved_contexts
                metrics_computed:
                - faithfulness
                metrics_skipped:
                  response_relevancy: It is not among the metrics that were asked
                    for.
                summary:
                  faithfulness:
                    mean: 0.645833
                    p10: 0.0
                    p50: 0.833333
                    p90: 1.0
                    count: 8
                analysis:
                  metrics:
                    faithfulness:
                      ci95:
                      - 0.277653
                      - 1.0
                      histogram:
                      - 2
                      - 0
                      - 0
                      - 0
                      - 0
                      - 1
                      - 1
                      - 0
                      - 0
                      - 4
                      nulls: {}
                  diagnoses:
                    ok: 4
                    hallucination: 4
                result_path: eef0dc71-faf7-4025-860a-4c7181390ac7/evaluations/46cd597f-49ef-4004-9551-c26595c38a25/result.json
                error: null
                waiting_reason: null
                warnings: []
                judge:
                  kind: openai
                  model: gpt-4o-mini
                  embedding_model: text-embedding-3-small
                progress:
                  rows_done: 8
                  rows_total: 8
                usage:
                  judge_calls: 16
                  prompt_tokens: 10425
                  completion_tokens: 686
                  embedding_tokens: 0
                  cells_reused: 0
                created_at: '2026-03-02T09:14:14.718257Z'
                started_at: '2026-03-02T09:14:14.810842Z'
                completed_at: '2026-03-02T09:14:21.754273Z'
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '503':
          $ref: '#/components/responses/Unavailable'
    delete:
      operationId: oneshot_jobs_delete
      description: Delete a job with its scores and files.
      parameters:
      - in: path
        name: eval_uid
        schema:
          type: string
        required: true
      tags:
      - one-shot
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Message'
              example:
                message: Deleted job 46cd597f-49ef-4004-9551-c26595c38a25
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/oneshot/jobs/{eval_uid}/cancel:
    post:
      operationId: oneshot_jobs_cancel
      description: Stop a job. It ends as `failed` with the error `cancelled`; one
        that has already ended is left alone.
      parameters:
      - in: path
        name: eval_uid
        schema:
          type: string
        required: true
      tags:
      - one-shot
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobState'
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/oneshot/jobs/{eval_uid}/rows:
    get:
      operationId: oneshot_jobs_rows
      description: List the rows that have been scored so far.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
        description: The `next` of the page before.
      - in: query
        name: diagnosis
        schema:
          enum:
          - ok
          - retrieval_miss
          - hallucination
          - off_topic
          - wrong_answer
          - refusal
          - unknown
          type: string
          minLength: 1
      - in: path
        name: eval_uid
        schema:
          type: string
        required: true
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: worst
        schema:
          enum:
          - faithfulness
          - response_relevancy
          - context_relevance
          - noise_sensitivity
          - answer_correctness
          - semantic_similarity
          - factual_correctness
          - context_precision
          - context_recall
          type: string
          minLength: 1
        description: Put the rows that do worst on this metric first.
      tags:
      - one-shot
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RowPage'
              example:
                next: MQ.W6L9iTDGS_2pwV-7pTxfn0o4FfX64NkzvJIQ9hNCe3o
                rows:
                - row_id: 3
                  user_input: How much is an adult return ticket?
                  response: An adult return ticket costs 18 euros. Lunch is included.
                  retrieved_contexts:
                  - An adult return ticket costs 18 euros. Children under five travel
                    free.
                  reference: null
                  metadata:
                    topic: fares
                  metrics:
                    faithfulness: 0.5
                  null_reasons: {}
                  diagnosis: hallucination
                  evidence:
                    faithfulness:
                      claims:
                      - text: An adult return ticket costs 18 euros.
                        supported: true
                        reason: The context gives this price.
                      - text: Lunch is included.
                        supported: false
                        reason: The context does not mention lunch.
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/oneshot/results:
    post:
      operationId: oneshot_results_create
      description: Get a link to a job's `result.json`. The link needs no key, and
        lasts for an hour.
      tags:
      - one-shot
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResultsQueryRequest'
            example:
              eval_uid: 46cd597f-49ef-4004-9551-c26595c38a25
        required: true
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Results'
              example:
                success: true
                message: Results for eval 46cd597f-49ef-4004-9551-c26595c38a25
                result:
                  eval_uid: 46cd597f-49ef-4004-9551-c26595c38a25
                  success: true
                  expires_at: '2026-03-02T10:15:00Z'
                  files:
                    result.json: https://evalsvc.example.com/files/eef0dc71-faf7-4025-860a-4c7181390ac7/evaluations/46cd597f-49ef-4004-9551-c26595c38a25/result.json?signature=1vwK2p
                  missing_files: []
                  error: null
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks:
    get:
      operationId: tracks_list
      description: List your tracks, active or not, newest first.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
        description: The `next` of the page before.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
        description: All if left out.
      tags:
      - tracking
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrackPage'
              example:
                next: null
                tracks:
                - track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                  name: ferry bot
                  active: true
                  metrics: null
                  sample_rate: 0.25
                  daily_token_budget: null
                  retention_days: 90
                  created_at: '2026-03-02T08:00:04.689313Z'
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
    post:
      operationId: tracks_create
      description: Create a track to send traces to.
      tags:
      - tracking
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewTrackRequest'
            example:
              name: ferry bot
              sample_rate: 0.25
              retention_days: 90
        required: true
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Track'
              example:
                track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                name: ferry bot
                active: true
                metrics: null
                sample_rate: 0.25
                daily_token_budget: null
                retention_days: 90
                created_at: '2026-03-02T08:00:04.689313Z'
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks/{track_uid}:
    get:
      operationId: tracks_get
      description: Show a track, with the number of its traces in each state and why
        any are waiting.
      parameters:
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      tags:
      - tracking
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrackDetail'
              example:
                track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                name: ferry bot
                active: true
                metrics: null
                sample_rate: 0.25
                daily_token_budget: null
                retention_days: 90
                created_at: '2026-03-02T08:00:04.689313Z'
                traces:
                  waiting: 2
                  scored: 120
                  not_a_query: 31
                  sampled_out: 355
                  over_budget: 0
                  failed: 0
                oldest_waiting_at: '2026-03-02T09:59:55.120433Z'
                waiting_reason: null
                usage_today:
                  judge_calls: 600
                  prompt_tokens: 323760
                  completion_tokens: 20160
                  embedding_tokens: 2880
                  cells_reused: 0
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '503':
          $ref: '#/components/responses/Unavailable'
    patch:
      operationId: tracks_update
      description: Change a track, as to disable or enable it.
      parameters:
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      tags:
      - tracking
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedTrackChangeRequest'
            example:
              active: false
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Track'
              example:
                track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                name: ferry bot
                active: false
                metrics: null
                sample_rate: 0.25
                daily_token_budget: null
                retention_days: 90
                created_at: '2026-03-02T08:00:04.689313Z'
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
    delete:
      operationId: tracks_delete
      description: Delete a track and all that it holds.
      parameters:
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      tags:
      - tracking
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Message'
              example:
                message: Deleted track 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks/{track_uid}/alerts:
    get:
      operationId: tracks_alerts_list
      description: List a track's rules, each with whether it is firing.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
        description: The `next` of the page before.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      tags:
      - alerts
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AlertRulePage'
              example:
                next: null
                alerts:
                - alert_uid: 1b7d3e60-52c4-4a8f-9d17-f0a6c2e84b59
                  kind: metric_floor
                  metric: faithfulness
                  threshold: 0.8
                  minutes: null
                  url: https://hooks.example.com/evalsvc
                  format: webhook
                  active: true
                  firing_since: null
                  message: null
                  created_at: '2026-03-02T08:05:40.204117Z'
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
    post:
      operationId: tracks_alerts_create
      description: Add an alert rule to a track.
      parameters:
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      tags:
      - alerts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AlertRuleFormRequest'
            example:
              kind: metric_floor
              metric: faithfulness
              threshold: 0.8
              url: https://hooks.example.com/evalsvc
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CreatedAlertRule'
              example:
                alert_uid: 1b7d3e60-52c4-4a8f-9d17-f0a6c2e84b59
                kind: metric_floor
                metric: faithfulness
                threshold: 0.8
                minutes: null
                url: https://hooks.example.com/evalsvc
                format: webhook
                active: true
                firing_since: null
                message: null
                created_at: '2026-03-02T08:05:40.204117Z'
                secret: whsec_ZXhhbXBsZQ==
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks/{track_uid}/alerts/{alert_uid}:
    get:
      operationId: tracks_alerts_get
      description: Show a rule.
      parameters:
      - in: path
        name: alert_uid
        schema:
          type: string
        required: true
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      tags:
      - alerts
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AlertRule'
              example:
                alert_uid: 1b7d3e60-52c4-4a8f-9d17-f0a6c2e84b59
                kind: metric_floor
                metric: faithfulness
                threshold: 0.8
                minutes: null
                url: https://hooks.example.com/evalsvc
                format: webhook
                active: true
                firing_since: null
                message: null
                created_at: '2026-03-02T08:05:40.204117Z'
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '503':
          $ref: '#/components/responses/Unavailable'
    patch:
      operationId: tracks_alerts_update
      description: Change a rule. A change to what it watches starts it afresh.
      parameters:
      - in: path
        name: alert_uid
        schema:
          type: string
        required: true
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      tags:
      - alerts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedAlertRuleFormRequest'
            example:
              threshold: 0.75
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AlertRule'
              example:
                alert_uid: 1b7d3e60-52c4-4a8f-9d17-f0a6c2e84b59
                kind: metric_floor
                metric: faithfulness
                threshold: 0.75
                minutes: null
                url: https://hooks.example.com/evalsvc
                format: webhook
                active: true
                firing_since: null
                message: null
                created_at: '2026-03-02T08:05:40.204117Z'
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
    delete:
      operationId: tracks_alerts_delete
      description: Delete a rule and its deliveries.
      parameters:
      - in: path
        name: alert_uid
        schema:
          type: string
        required: true
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      tags:
      - alerts
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Message'
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks/{track_uid}/alerts/{alert_uid}/deliveries:
    get:
      operationId: tracks_alerts_deliveries
      description: List the rule's messages of the last 30 days, newest first.
      parameters:
      - in: path
        name: alert_uid
        schema:
          type: string
        required: true
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
        description: The `next` of the page before.
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      tags:
      - alerts
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeliveryPage'
              example:
                next: null
                deliveries:
                - delivery_uid: c95a0f12-7e3b-4d66-8a41-3d2b9e5f70c8
                  status: delivered
                  attempts: 1
                  error: null
                  payload:
                    type: alert.test
                    timestamp: '2026-03-02T08:06:02.551870+00:00'
                    data:
                      alert_uid: 1b7d3e60-52c4-4a8f-9d17-f0a6c2e84b59
                      kind: metric_floor
                      metric: faithfulness
                      track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                      track: ferry bot
                      message: This is a test.
                      link: https://evalsvc.example.com/tracks/8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                      examples: []
                  created_at: '2026-03-02T08:06:02.552204Z'
                  next_attempt_at: null
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks/{track_uid}/alerts/{alert_uid}/test:
    post:
      operationId: tracks_alerts_test
      description: Send a test message now, and show how the first attempt went.
      parameters:
      - in: path
        name: alert_uid
        schema:
          type: string
        required: true
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      tags:
      - alerts
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Delivery'
              example:
                delivery_uid: c95a0f12-7e3b-4d66-8a41-3d2b9e5f70c8
                status: delivered
                attempts: 1
                error: null
                payload:
                  type: alert.test
                  timestamp: '2026-03-02T08:06:02.551870+00:00'
                  data:
                    alert_uid: 1b7d3e60-52c4-4a8f-9d17-f0a6c2e84b59
                    kind: metric_floor
                    metric: faithfulness
                    track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                    track: ferry bot
                    message: This is a test.
                    link: https://evalsvc.example.com/tracks/8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                    examples: []
                created_at: '2026-03-02T08:06:02.552204Z'
                next_attempt_at: null
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks/{track_uid}/export:
    get:
      operationId: tracks_export
      description: The newest queries that have an answer, as a dataset. If more remain,
        `Next-Cursor` leads to them.
      parameters:
      - in: query
        name: above
        schema:
          type: number
          format: double
      - in: query
        name: below
        schema:
          type: number
          format: double
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
        description: The `Next-Cursor` header of the export before.
      - in: query
        name: diagnosis
        schema:
          enum:
          - ok
          - retrieval_miss
          - hallucination
          - off_topic
          - wrong_answer
          - refusal
          - unknown
          type: string
          minLength: 1
      - in: query
        name: meta
        schema:
          type: object
          additionalProperties:
            type: string
        description: Up to 10 parameters `meta.KEY=VALUE`, such as `meta.user.id=42`.
        explode: true
        style: form
      - in: query
        name: metric
        schema:
          enum:
          - faithfulness
          - response_relevancy
          - context_relevance
          - noise_sensitivity
          - answer_correctness
          - semantic_similarity
          - factual_correctness
          - context_precision
          - context_recall
          type: string
          minLength: 1
        description: The metric that `below` and `above` test.
      - in: query
        name: q
        schema:
          type: string
          minLength: 1
          maxLength: 1000
        description: Text in the question or the answer.
      - in: query
        name: since
        schema:
          type: string
          format: date-time
        description: Started at this time or later.
      - in: query
        name: state
        schema:
          enum:
          - waiting
          - scored
          - not_a_query
          - sampled_out
          - over_budget
          - failed
          type: string
          default: scored
          minLength: 1
      - in: query
        name: status
        schema:
          enum:
          - ok
          - error
          type: string
          minLength: 1
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      - in: query
        name: until
        schema:
          type: string
          format: date-time
        description: Started before this time.
      tags:
      - tracking
      security:
      - apiKey: []
      responses:
        '200':
          headers:
            Next-Cursor:
              schema:
                type: string
              description: Sent if more queries remain.
          content:
            application/x-ndjson:
              schema:
                type: string
                format: binary
              example: |
                {"user_input":"How much is an adult return ticket?","response":"It costs 18 euros.","retrieved_contexts":["An adult return ticket costs 18 euros."],"reference":null,"trace_id":"7c1e52b09a3d4f68b2e04d91c6a7f335","started_at":"2026-03-02T09:30:00Z"}
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks/{track_uid}/queries:
    get:
      operationId: tracks_queries_list
      description: List a track's queries, newest first.
      parameters:
      - in: query
        name: above
        schema:
          type: number
          format: double
      - in: query
        name: below
        schema:
          type: number
          format: double
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
        description: The `next` of the page before.
      - in: query
        name: diagnosis
        schema:
          enum:
          - ok
          - retrieval_miss
          - hallucination
          - off_topic
          - wrong_answer
          - refusal
          - unknown
          type: string
          minLength: 1
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
      - in: query
        name: meta
        schema:
          type: object
          additionalProperties:
            type: string
        description: Up to 10 parameters `meta.KEY=VALUE`, such as `meta.user.id=42`.
        explode: true
        style: form
      - in: query
        name: metric
        schema:
          enum:
          - faithfulness
          - response_relevancy
          - context_relevance
          - noise_sensitivity
          - answer_correctness
          - semantic_similarity
          - factual_correctness
          - context_precision
          - context_recall
          type: string
          minLength: 1
        description: The metric that `below` and `above` test.
      - in: query
        name: q
        schema:
          type: string
          minLength: 1
          maxLength: 1000
        description: Text in the question or the answer.
      - in: query
        name: since
        schema:
          type: string
          format: date-time
        description: Started at this time or later.
      - in: query
        name: state
        schema:
          enum:
          - waiting
          - scored
          - not_a_query
          - sampled_out
          - over_budget
          - failed
          type: string
          default: scored
          minLength: 1
      - in: query
        name: status
        schema:
          enum:
          - ok
          - error
          type: string
          minLength: 1
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      - in: query
        name: until
        schema:
          type: string
          format: date-time
        description: Started before this time.
      tags:
      - tracking
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/QueryPage'
              example:
                next: null
                track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                queries:
                - trace_id: 7c1e52b09a3d4f68b2e04d91c6a7f335
                  state: scored
                  reason: null
                  user_input: How much is an adult return ticket?
                  response: An adult return ticket costs 18 euros. Lunch is included.
                  started_at: '2026-03-02T09:30:00Z'
                  latency_ms: 1250.0
                  status: ok
                  metrics:
                    faithfulness: 0.5
                    response_relevancy: 0.91
                    context_relevance: 1.0
                  null_reasons: {}
                  diagnosis: hallucination
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks/{track_uid}/queries/{trace_id}:
    get:
      operationId: tracks_queries_get
      description: Show one query. For a trace that is not scored, the 404 gives its
        state.
      parameters:
      - in: path
        name: trace_id
        schema:
          type: string
        required: true
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      tags:
      - tracking
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/QueryDetail'
              example:
                trace_id: 7c1e52b09a3d4f68b2e04d91c6a7f335
                state: scored
                reason: null
                user_input: How much is an adult return ticket?
                response: An adult return ticket costs 18 euros. Lunch is included.
                started_at: '2026-03-02T09:30:00Z'
                latency_ms: 1250.0
                status: ok
                metrics:
                  faithfulness: 0.5
                  response_relevancy: 0.91
                  context_relevance: 1.0
                null_reasons: {}
                diagnosis: hallucination
                retrieved_contexts:
                - An adult return ticket costs 18 euros. Children under five travel
                  free.
                reference: null
                metadata:
                  service.name: ferry-bot
                  user.id: '42'
                evidence:
                  faithfulness:
                    claims:
                    - text: An adult return ticket costs 18 euros.
                      supported: true
                      reason: The context gives this price.
                    - text: Lunch is included.
                      supported: false
                      reason: The context does not mention lunch.
                track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                model: gpt-4o
                tokens:
                  prompt: 310
                  completion: 14
                  total: 324
                judge:
                  kind: openai
                  model: gpt-4o-mini
                  embedding_model: text-embedding-3-small
                usage:
                  judge_calls: 5
                  prompt_tokens: 2698
                  completion_tokens: 168
                  embedding_tokens: 24
                  cells_reused: 0
                sources:
                  user_input:
                  - span_id: a41f09c27be3d856
                    span: answer
                    attribute: evalsvc.user_input
                  response:
                  - span_id: a41f09c27be3d856
                    span: answer
                    attribute: evalsvc.response
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks/{track_uid}/stats:
    get:
      operationId: tracks_stats
      description: Volume, errors, latency, tokens and scores by UTC hour or day,
        oldest first.
      parameters:
      - in: query
        name: above
        schema:
          type: number
          format: double
      - in: query
        name: below
        schema:
          type: number
          format: double
      - in: query
        name: bucket
        schema:
          enum:
          - hour
          - day
          type: string
          default: hour
          minLength: 1
      - in: query
        name: diagnosis
        schema:
          enum:
          - ok
          - retrieval_miss
          - hallucination
          - off_topic
          - wrong_answer
          - refusal
          - unknown
          type: string
          minLength: 1
      - in: query
        name: meta
        schema:
          type: object
          additionalProperties:
            type: string
        description: Up to 10 parameters `meta.KEY=VALUE`, such as `meta.user.id=42`.
        explode: true
        style: form
      - in: query
        name: metric
        schema:
          enum:
          - faithfulness
          - response_relevancy
          - context_relevance
          - noise_sensitivity
          - answer_correctness
          - semantic_similarity
          - factual_correctness
          - context_precision
          - context_recall
          type: string
          minLength: 1
        description: The metric that `below` and `above` test.
      - in: query
        name: q
        schema:
          type: string
          minLength: 1
          maxLength: 1000
        description: Text in the question or the answer.
      - in: query
        name: since
        schema:
          type: string
          format: date-time
        description: Started at this time or later.
      - in: query
        name: state
        schema:
          enum:
          - waiting
          - scored
          - not_a_query
          - sampled_out
          - over_budget
          - failed
          type: string
          default: scored
          minLength: 1
      - in: query
        name: status
        schema:
          enum:
          - ok
          - error
          type: string
          minLength: 1
      - in: path
        name: track_uid
        schema:
          type: string
        required: true
      - in: query
        name: until
        schema:
          type: string
          format: date-time
        description: Started before this time.
      tags:
      - tracking
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stats'
              example:
                track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                buckets:
                - start: '2026-03-02T09:00:00Z'
                  count: 64
                  errors: 1
                  latency_ms:
                    p50: 1180.0
                    p95: 2940.0
                  tokens:
                    prompt: 19840
                    completion: 1216
                    total: 21056
                  metrics:
                    faithfulness:
                      count: 63
                      mean: 0.87
                      ci95:
                      - 0.82
                      - 0.92
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
components:
  schemas:
    AlertFormat:
      enum:
      - webhook
      - slack
      type: string
    AlertKind:
      enum:
      - metric_drop
      - metric_floor
      - errors
      - silence
      - stalled
      - budget
      type: string
    AlertRule:
      type: object
      properties:
        alert_uid:
          type: string
          format: uuid
        kind:
          $ref: '#/components/schemas/AlertKind'
        metric:
          nullable: true
          oneOf:
          - $ref: '#/components/schemas/MetricName'
          - $ref: '#/components/schemas/NullEnum'
        threshold:
          type: number
          format: double
          nullable: true
        minutes:
          type: number
          format: double
          nullable: true
        url:
          type: string
          nullable: true
        format:
          $ref: '#/components/schemas/AlertFormat'
        active:
          type: boolean
        firing_since:
          type: string
          format: date-time
          nullable: true
        message:
          type: string
          nullable: true
          description: What is wrong, while the alert is firing.
        created_at:
          type: string
          format: date-time
      required:
      - active
      - alert_uid
      - created_at
      - firing_since
      - format
      - kind
      - message
      - metric
      - minutes
      - threshold
      - url
    AlertRuleFormRequest:
      type: object
      description: |-
        The metric kinds read `metric` and `threshold`, `errors` reads `threshold`, and `silence` and `stalled` read
        `minutes`. Giving a field that the kind does not read is a 422. Only the floor's `threshold` has no default.
      properties:
        kind:
          allOf:
          - $ref: '#/components/schemas/AlertKind'
          description: '`metric_drop` if left out.'
        metric:
          nullable: true
          oneOf:
          - $ref: '#/components/schemas/MetricName'
          - $ref: '#/components/schemas/NullEnum'
        threshold:
          type: number
          format: double
          maximum: 1
          minimum: 0.01
          nullable: true
        minutes:
          type: number
          format: double
          maximum: 525600
          minimum: 0.01
          nullable: true
        url:
          type: string
          nullable: true
          minLength: 1
          description: Without one, alerts are only shown.
          maxLength: 2000
        format:
          $ref: '#/components/schemas/AlertFormat'
        active:
          type: boolean
    AlertRulePage:
      type: object
      properties:
        next:
          type: string
          nullable: true
          description: The cursor of the following page, if there is one.
        alerts:
          type: array
          items:
            $ref: '#/components/schemas/AlertRule'
      required:
      - alerts
      - next
    Analysis:
      type: object
      properties:
        metrics:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/MetricAnalysis'
        diagnoses:
          type: object
          additionalProperties:
            type: integer
      required:
      - diagnoses
      - metrics
    Bucket:
      type: object
      properties:
        start:
          type: string
          format: date-time
        count:
          type: integer
        errors:
          type: integer
        latency_ms:
          $ref: '#/components/schemas/Latency'
        tokens:
          allOf:
          - $ref: '#/components/schemas/Tokens'
          description: Those of the app's own model.
        metrics:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/MetricMean'
      required:
      - count
      - errors
      - latency_ms
      - metrics
      - start
      - tokens
    ChangedRow:
      type: object
      properties:
        user_input:
          type: string
        deltas:
          type: object
          additionalProperties:
            type: number
            format: double
        baseline:
          $ref: '#/components/schemas/ComparedRow'
        candidate:
          $ref: '#/components/schemas/ComparedRow'
      required:
      - baseline
      - candidate
      - deltas
      - user_input
    Claim:
      type: object
      properties:
        text:
          type: string
        supported:
          type: boolean
        reason:
          type: string
      required:
      - reason
      - supported
      - text
    ComparedRow:
      type: object
      properties:
        row_id:
          type: integer
        response:
          type: string
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
            nullable: true
      required:
      - metrics
      - response
      - row_id
    Comparison:
      type: object
      properties:
        paired_rows:
          type: integer
        unpaired_rows:
          allOf:
          - $ref: '#/components/schemas/UnpairedRows'
          description: The ids of rows whose question the other side lacks.
        metrics:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/MetricComparison'
        regressions:
          type: array
          items:
            type: string
          description: Why a gate should fail, if it should.
        warnings:
          type: array
          items:
            type: string
        most_changed:
          type: array
          items:
            $ref: '#/components/schemas/ChangedRow'
      required:
      - metrics
      - most_changed
      - paired_rows
      - regressions
      - unpaired_rows
      - warnings
    CreatedAlertRule:
      type: object
      properties:
        alert_uid:
          type: string
          format: uuid
        kind:
          $ref: '#/components/schemas/AlertKind'
        metric:
          nullable: true
          oneOf:
          - $ref: '#/components/schemas/MetricName'
          - $ref: '#/components/schemas/NullEnum'
        threshold:
          type: number
          format: double
          nullable: true
        minutes:
          type: number
          format: double
          nullable: true
        url:
          type: string
          nullable: true
        format:
          $ref: '#/components/schemas/AlertFormat'
        active:
          type: boolean
        firing_since:
          type: string
          format: date-time
          nullable: true
        message:
          type: string
          nullable: true
          description: What is wrong, while the alert is firing.
        created_at:
          type: string
          format: date-time
        secret:
          type: string
          description: Verifies the signature of each message. It is shown only here.
      required:
      - active
      - alert_uid
      - created_at
      - firing_since
      - format
      - kind
      - message
      - metric
      - minutes
      - secret
      - threshold
      - url
    Delivery:
      type: object
      properties:
        delivery_uid:
          type: string
          format: uuid
        status:
          $ref: '#/components/schemas/DeliveryStatus'
        attempts:
          type: integer
        error:
          type: string
          nullable: true
          description: Why the last attempt failed.
        payload:
          type: object
          additionalProperties: {}
        created_at:
          type: string
          format: date-time
        next_attempt_at:
          type: string
          format: date-time
          nullable: true
      required:
      - attempts
      - created_at
      - delivery_uid
      - error
      - next_attempt_at
      - payload
      - status
    DeliveryPage:
      type: object
      properties:
        next:
          type: string
          nullable: true
          description: The cursor of the following page, if there is one.
        deliveries:
          type: array
          items:
            $ref: '#/components/schemas/Delivery'
      required:
      - deliveries
      - next
    DeliveryStatus:
      enum:
      - pending
      - delivered
      - failed
      type: string
    Diagnosis:
      enum:
      - ok
      - retrieval_miss
      - hallucination
      - off_topic
      - wrong_answer
      - refusal
      - unknown
      type: string
    Error:
      type: object
      properties:
        detail:
          type: string
          description: A sentence for people. Its wording may change.
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Problem'
      required:
      - detail
    Estimate:
      type: object
      properties:
        rows_total:
          type: integer
        columns_detected:
          type: array
          items:
            type: string
        metrics_planned:
          type: array
          items:
            type: string
        metrics_skipped:
          type: object
          additionalProperties:
            type: string
        warnings:
          type: array
          items:
            type: string
        usage:
          allOf:
          - $ref: '#/components/schemas/Usage'
          description: Expected at an LLM judge, if no cell is reused.
      required:
      - columns_detected
      - metrics_planned
      - metrics_skipped
      - rows_total
      - usage
      - warnings
    Evidence:
      type: object
      description: What the judge found for one metric. Keys other than `claims` may
        change between releases.
      properties:
        claims:
          type: array
          items:
            $ref: '#/components/schemas/Claim'
    JobCreated:
      type: object
      properties:
        eval_uid:
          type: string
          format: uuid
        status:
          $ref: '#/components/schemas/JobStatus'
        message:
          type: string
        warnings:
          type: array
          items:
            type: string
      required:
      - eval_uid
      - message
      - status
      - warnings
    JobPage:
      type: object
      properties:
        next:
          type: string
          nullable: true
          description: The cursor of the following page, if there is one.
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/JobState'
      required:
      - jobs
      - next
    JobState:
      type: object
      description: The fields that describe the result are null until the job has
        completed.
      properties:
        eval_uid:
          type: string
          format: uuid
        name:
          type: string
        status:
          $ref: '#/components/schemas/JobStatus'
        rows_evaluated:
          type: integer
          nullable: true
        columns_detected:
          type: array
          items:
            type: string
          nullable: true
        metrics_computed:
          type: array
          items:
            type: string
          nullable: true
        metrics_skipped:
          type: object
          additionalProperties:
            type: string
          nullable: true
        summary:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/MetricSummary'
          nullable: true
        analysis:
          allOf:
          - $ref: '#/components/schemas/Analysis'
          nullable: true
        result_path:
          type: string
          nullable: true
        error:
          type: string
          nullable: true
        waiting_reason:
          type: string
          nullable: true
        warnings:
          type: array
          items:
            type: string
        judge:
          allOf:
          - $ref: '#/components/schemas/Judge'
          nullable: true
        progress:
          $ref: '#/components/schemas/Progress'
        usage:
          $ref: '#/components/schemas/Usage'
        created_at:
          type: string
          format: date-time
        started_at:
          type: string
          format: date-time
          nullable: true
        completed_at:
          type: string
          format: date-time
          nullable: true
      required:
      - analysis
      - columns_detected
      - completed_at
      - created_at
      - error
      - eval_uid
      - judge
      - metrics_computed
      - metrics_skipped
      - name
      - progress
      - result_path
      - rows_evaluated
      - started_at
      - status
      - summary
      - usage
      - waiting_reason
      - warnings
    JobStatus:
      enum:
      - pending
      - processing
      - completed
      - failed
      type: string
    Judge:
      type: object
      properties:
        kind:
          type: string
          description: '`embedded` or `openai`.'
        model:
          type: string
        embedding_model:
          type: string
      required:
      - embedding_model
      - kind
      - model
    Latency:
      type: object
      properties:
        p50:
          type: number
          format: double
          nullable: true
        p95:
          type: number
          format: double
          nullable: true
      required:
      - p50
      - p95
    Message:
      type: object
      properties:
        message:
          type: string
      required:
      - message
    MetricAnalysis:
      type: object
      properties:
        ci95:
          type: array
          items:
            type: number
            format: double
          nullable: true
          description: The low and high ends of the 95% interval. Null with fewer
            than two scores.
          maxItems: 2
          minItems: 2
        histogram:
          type: array
          items:
            type: integer
          description: Scores in each tenth of [0, 1].
        nulls:
          type: object
          additionalProperties:
            type: integer
          description: The number of null cells, by reason.
      required:
      - ci95
      - histogram
      - nulls
    MetricComparison:
      type: object
      properties:
        baseline:
          type: number
          format: double
          nullable: true
        candidate:
          type: number
          format: double
          nullable: true
        delta:
          type: number
          format: double
          nullable: true
          description: Candidate minus baseline.
        ci95:
          type: array
          items:
            type: number
            format: double
          nullable: true
          description: The low and high ends of the 95% interval. Null with fewer
            than two scores.
          maxItems: 2
          minItems: 2
        count:
          type: integer
          description: Questions with a score on both sides.
        verdict:
          $ref: '#/components/schemas/Verdict'
      required:
      - baseline
      - candidate
      - ci95
      - count
      - delta
      - verdict
    MetricMean:
      type: object
      properties:
        count:
          type: integer
        mean:
          type: number
          format: double
        ci95:
          type: array
          items:
            type: number
            format: double
          nullable: true
          description: The low and high ends of the 95% interval. Null with fewer
            than two scores.
          maxItems: 2
          minItems: 2
      required:
      - ci95
      - count
      - mean
    MetricName:
      enum:
      - faithfulness
      - response_relevancy
      - context_relevance
      - noise_sensitivity
      - answer_correctness
      - semantic_similarity
      - factual_correctness
      - context_precision
      - context_recall
      type: string
    MetricSummary:
      type: object
      properties:
        mean:
          type: number
          format: double
          nullable: true
        p10:
          type: number
          format: double
          nullable: true
        p50:
          type: number
          format: double
          nullable: true
        p90:
          type: number
          format: double
          nullable: true
        count:
          type: integer
      required:
      - count
      - mean
      - p10
      - p50
      - p90
    NewTrackRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
        metrics:
          type: array
          items:
            $ref: '#/components/schemas/MetricName'
          nullable: true
          description: Null scores all that a query allows.
          maxItems: 9
          minItems: 1
        sample_rate:
          type: number
          format: double
          maximum: 1
          minimum: 0
          description: The share of queries to score.
        daily_token_budget:
          type: integer
          maximum: 9007199254740992
          minimum: 0
          format: int64
          nullable: true
          description: The judge's prompt and completion tokens in a UTC day.
        retention_days:
          type: integer
          maximum: 36500
          minimum: 1
          nullable: true
          description: Null keeps traces for ever.
      required:
      - name
    NullEnum:
      enum:
      - null
    PatchedAlertRuleFormRequest:
      type: object
      description: |-
        The metric kinds read `metric` and `threshold`, `errors` reads `threshold`, and `silence` and `stalled` read
        `minutes`. Giving a field that the kind does not read is a 422. Only the floor's `threshold` has no default.
      properties:
        kind:
          allOf:
          - $ref: '#/components/schemas/AlertKind'
          description: '`metric_drop` if left out.'
        metric:
          nullable: true
          oneOf:
          - $ref: '#/components/schemas/MetricName'
          - $ref: '#/components/schemas/NullEnum'
        threshold:
          type: number
          format: double
          maximum: 1
          minimum: 0.01
          nullable: true
        minutes:
          type: number
          format: double
          maximum: 525600
          minimum: 0.01
          nullable: true
        url:
          type: string
          nullable: true
          minLength: 1
          description: Without one, alerts are only shown.
          maxLength: 2000
        format:
          $ref: '#/components/schemas/AlertFormat'
        active:
          type: boolean
    PatchedTrackChangeRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
        metrics:
          type: array
          items:
            $ref: '#/components/schemas/MetricName'
          nullable: true
          description: Null scores all that a query allows.
          maxItems: 9
          minItems: 1
        sample_rate:
          type: number
          format: double
          maximum: 1
          minimum: 0
          description: The share of queries to score.
        daily_token_budget:
          type: integer
          maximum: 9007199254740992
          minimum: 0
          format: int64
          nullable: true
          description: The judge's prompt and completion tokens in a UTC day.
        retention_days:
          type: integer
          maximum: 36500
          minimum: 1
          nullable: true
          description: Null keeps traces for ever.
        active:
          type: boolean
          description: A disabled track refuses traces and scores none, but can still
            be read.
    Problem:
      type: object
      description: A fault in a request has a `field`. One in a dataset has a `line`,
        counted from 1, and a `column`.
      properties:
        field:
          type: string
          nullable: true
        line:
          type: integer
          nullable: true
        column:
          type: string
          nullable: true
        message:
          type: string
      required:
      - message
    Progress:
      type: object
      properties:
        rows_done:
          type: integer
        rows_total:
          type: integer
      required:
      - rows_done
      - rows_total
    QueryDetail:
      type: object
      properties:
        trace_id:
          type: string
        state:
          $ref: '#/components/schemas/TraceState'
        reason:
          type: string
          nullable: true
          description: Why the trace is not scored.
        user_input:
          type: string
        response:
          type: string
          nullable: true
        started_at:
          type: string
          format: date-time
        latency_ms:
          type: number
          format: double
          nullable: true
        status:
          nullable: true
          description: Like the latency, null until a query has been found.
          oneOf:
          - $ref: '#/components/schemas/QueryStatus'
          - $ref: '#/components/schemas/NullEnum'
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
            nullable: true
        null_reasons:
          type: object
          additionalProperties:
            enum:
            - missing_input
            - empty_input
            - no_claims
            - too_long
            - judge_error
            - invalid_reply
            type: string
          description: Why each null in `metrics` is null.
        diagnosis:
          nullable: true
          oneOf:
          - $ref: '#/components/schemas/Diagnosis'
          - $ref: '#/components/schemas/NullEnum'
        retrieved_contexts:
          type: array
          items:
            type: string
        reference:
          type: string
          nullable: true
        metadata:
          type: object
          additionalProperties: {}
        evidence:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Evidence'
        track_uid:
          type: string
          format: uuid
        model:
          type: string
          nullable: true
        tokens:
          allOf:
          - $ref: '#/components/schemas/Tokens'
          nullable: true
        judge:
          $ref: '#/components/schemas/Judge'
        usage:
          $ref: '#/components/schemas/Usage'
        sources:
          type: object
          additionalProperties:
            type: array
            items:
              $ref: '#/components/schemas/Source'
          description: Where in the trace each field was found.
      required:
      - diagnosis
      - evidence
      - judge
      - latency_ms
      - metadata
      - metrics
      - model
      - null_reasons
      - reason
      - reference
      - response
      - retrieved_contexts
      - sources
      - started_at
      - state
      - status
      - tokens
      - trace_id
      - track_uid
      - usage
      - user_input
    QueryPage:
      type: object
      properties:
        next:
          type: string
          nullable: true
          description: The cursor of the following page, if there is one.
        track_uid:
          type: string
          format: uuid
        queries:
          type: array
          items:
            $ref: '#/components/schemas/QueryRow'
      required:
      - next
      - queries
      - track_uid
    QueryRow:
      type: object
      properties:
        trace_id:
          type: string
        state:
          $ref: '#/components/schemas/TraceState'
        reason:
          type: string
          nullable: true
          description: Why the trace is not scored.
        user_input:
          type: string
        response:
          type: string
          nullable: true
        started_at:
          type: string
          format: date-time
        latency_ms:
          type: number
          format: double
          nullable: true
        status:
          nullable: true
          description: Like the latency, null until a query has been found.
          oneOf:
          - $ref: '#/components/schemas/QueryStatus'
          - $ref: '#/components/schemas/NullEnum'
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
            nullable: true
        null_reasons:
          type: object
          additionalProperties:
            enum:
            - missing_input
            - empty_input
            - no_claims
            - too_long
            - judge_error
            - invalid_reply
            type: string
          description: Why each null in `metrics` is null.
        diagnosis:
          nullable: true
          oneOf:
          - $ref: '#/components/schemas/Diagnosis'
          - $ref: '#/components/schemas/NullEnum'
      required:
      - diagnosis
      - latency_ms
      - metrics
      - null_reasons
      - reason
      - response
      - started_at
      - state
      - status
      - trace_id
      - user_input
    QueryStatus:
      enum:
      - ok
      - error
      type: string
    ResultFiles:
      type: object
      properties:
        eval_uid:
          type: string
          format: uuid
        success:
          type: boolean
        expires_at:
          type: string
          format: date-time
          nullable: true
        files:
          type: object
          additionalProperties:
            type: string
            format: uri
        missing_files:
          type: array
          items:
            type: string
        error:
          type: string
          nullable: true
      required:
      - error
      - eval_uid
      - expires_at
      - files
      - missing_files
      - success
    Results:
      type: object
      properties:
        success:
          type: boolean
        message:
          type: string
        result:
          $ref: '#/components/schemas/ResultFiles'
      required:
      - message
      - result
      - success
    ResultsQueryRequest:
      type: object
      properties:
        eval_uid:
          type: string
      required:
      - eval_uid
    RowPage:
      type: object
      properties:
        next:
          type: string
          nullable: true
          description: The cursor of the following page, if there is one.
        rows:
          type: array
          items:
            $ref: '#/components/schemas/ScoredRow'
      required:
      - next
      - rows
    ScoredRow:
      type: object
      properties:
        row_id:
          type: integer
        user_input:
          type: string
        response:
          type: string
          nullable: true
        retrieved_contexts:
          type: array
          items:
            type: string
        reference:
          type: string
          nullable: true
        metadata:
          type: object
          additionalProperties: {}
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
            nullable: true
        null_reasons:
          type: object
          additionalProperties:
            enum:
            - missing_input
            - empty_input
            - no_claims
            - too_long
            - judge_error
            - invalid_reply
            type: string
          description: Why each null in `metrics` is null.
        diagnosis:
          $ref: '#/components/schemas/Diagnosis'
        evidence:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Evidence'
      required:
      - diagnosis
      - evidence
      - metadata
      - metrics
      - null_reasons
      - reference
      - response
      - retrieved_contexts
      - row_id
      - user_input
    Source:
      type: object
      properties:
        span_id:
          type: string
        span:
          type: string
        attribute:
          type: string
      required:
      - attribute
      - span
      - span_id
    Stats:
      type: object
      properties:
        track_uid:
          type: string
          format: uuid
        buckets:
          type: array
          items:
            $ref: '#/components/schemas/Bucket'
      required:
      - buckets
      - track_uid
    Tokens:
      type: object
      properties:
        prompt:
          type: integer
          nullable: true
        completion:
          type: integer
          nullable: true
        total:
          type: integer
          nullable: true
      required:
      - completion
      - prompt
      - total
    TraceState:
      enum:
      - waiting
      - scored
      - not_a_query
      - sampled_out
      - over_budget
      - failed
      type: string
    Track:
      type: object
      properties:
        track_uid:
          type: string
          format: uuid
        name:
          type: string
        active:
          type: boolean
        metrics:
          type: array
          items:
            $ref: '#/components/schemas/MetricName'
          nullable: true
        sample_rate:
          type: number
          format: double
        daily_token_budget:
          type: integer
          nullable: true
        retention_days:
          type: integer
          nullable: true
        created_at:
          type: string
          format: date-time
      required:
      - active
      - created_at
      - daily_token_budget
      - metrics
      - name
      - retention_days
      - sample_rate
      - track_uid
    TrackDetail:
      type: object
      properties:
        track_uid:
          type: string
          format: uuid
        name:
          type: string
        active:
          type: boolean
        metrics:
          type: array
          items:
            $ref: '#/components/schemas/MetricName'
          nullable: true
        sample_rate:
          type: number
          format: double
        daily_token_budget:
          type: integer
          nullable: true
        retention_days:
          type: integer
          nullable: true
        created_at:
          type: string
          format: date-time
        traces:
          type: object
          additionalProperties:
            type: integer
          description: By state.
        oldest_waiting_at:
          type: string
          format: date-time
          nullable: true
        waiting_reason:
          type: string
          nullable: true
        usage_today:
          $ref: '#/components/schemas/Usage'
      required:
      - active
      - created_at
      - daily_token_budget
      - metrics
      - name
      - oldest_waiting_at
      - retention_days
      - sample_rate
      - traces
      - track_uid
      - usage_today
      - waiting_reason
    TrackPage:
      type: object
      properties:
        next:
          type: string
          nullable: true
          description: The cursor of the following page, if there is one.
        tracks:
          type: array
          items:
            $ref: '#/components/schemas/Track'
      required:
      - next
      - tracks
    UnpairedRows:
      type: object
      properties:
        baseline:
          type: array
          items:
            type: integer
        candidate:
          type: array
          items:
            type: integer
      required:
      - baseline
      - candidate
    UploadRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
          description: A `.jsonl` file of at most 50 MiB and 4,000 rows.
        name:
          type: string
          default: ''
          description: The file's name if left out.
          maxLength: 200
        metrics:
          type: string
          minLength: 1
          description: Metric names with commas between. All that the file allows
            if left out.
        reuse:
          type: boolean
          default: true
          description: Copy cells that were scored before, at no cost.
      required:
      - file
    Usage:
      type: object
      properties:
        judge_calls:
          type: integer
        prompt_tokens:
          type: integer
        completion_tokens:
          type: integer
        embedding_tokens:
          type: integer
        cells_reused:
          type: integer
      required:
      - cells_reused
      - completion_tokens
      - embedding_tokens
      - judge_calls
      - prompt_tokens
    Verdict:
      enum:
      - better
      - worse
      - no_clear_difference
      type: string
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
      description: A key from `evalsvc key create`, or from `/keys`.
  responses:
    BadKey:
      description: The key is missing, unknown or revoked.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/Error'
          example:
            detail: The API key is unknown or has been revoked.
    IngestOnlyKey:
      description: The key's scope is `ingest`.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/Error'
          example:
            detail: This key may only send traces.
    NotFound:
      description: An id is unknown, malformed or someone else's.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/Error'
          example:
            detail: Not found.
    TooLarge:
      description: A dataset is over 50 MiB, or a JSON body is over 1 MiB.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/Error'
          example:
            detail: A JSON body may be at most 1 MiB.
    InvalidInput:
      description: The request cannot be carried out as it stands.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/Error'
          example:
            detail: 'name: This field is required.'
            errors:
            - field: name
              message: This field is required.
    TooManyJobs:
      description: You have as many unfinished jobs as the server allows.
      headers:
        Retry-After:
          description: Seconds to wait.
          required: true
          schema:
            type: integer
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/Error'
          example:
            detail: You have 100 unfinished jobs; wait for one to end, or cancel one.
    Unavailable:
      description: The database or storage does not answer, or the server is busy
        with uploads.
      headers:
        Retry-After:
          description: Seconds to wait.
          required: true
          schema:
            type: integer
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/Error'
          example:
            detail: The service's database or storage does not answer; try again shortly.
