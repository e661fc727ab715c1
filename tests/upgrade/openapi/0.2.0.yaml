openapi: 3.0.3
info:
  title: evalsvc
  version: 0.2.0
  description: Scores the answers of RAG systems, from datasets and from traces. Every
    route also answers without its leading `/api`. Later releases may add keys to
    any reply, and values to any enum but `JobStatus`.
paths:
  /api/v1/eval/ingest/v1/traces:
    post:
      operationId: ingest_traces
      description: Receive an OTLP trace export, with a `full` or `ingest` key. Errors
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
        '403':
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
          description: The key's scope is `read`, or its owner is a viewer.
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
          description: The track is unknown, another project's or disabled.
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
          description: The body is over 64 MiB, before or after decompression, or
            holds too many spans or values.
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
          description: The Content-Encoding is not gzip, zstd, deflate or none.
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
          description: The database does not answer, or too much is waiting. Send
            the batch again after `Retry-After`.
  /api/v1/eval/judges:
    get:
      operationId: judges_list
      description: List the judges that a job or track may name.
      tags:
      - judges
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JudgeList'
              example:
                judges:
                - name: default
                  kind: openai
                  model: gpt-6-luna
                  default: true
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/metrics:
    get:
      operationId: metrics_list
      description: List the metrics that the project has defined.
      tags:
      - metrics
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwnMetrics'
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '503':
          $ref: '#/components/responses/Unavailable'
    post:
      operationId: metrics_create
      description: Define a metric. It runs in the jobs and tracks whose `metrics`
        name it.
      tags:
      - metrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewMetricRequest'
            example:
              name: cites_source
              kind: pattern
              pattern: \[\d+\]
        required: true
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwnMetric'
              example:
                name: cites_source
                kind: pattern
                pattern: \[\d+\]
                higher_is_better: true
                meaning: ''
                created_at: '2026-03-02T09:14:14.718257Z'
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
  /api/v1/eval/metrics/{metric_name}:
    get:
      operationId: metrics_get
      description: Show a metric's definition.
      parameters:
      - in: path
        name: metric_name
        schema:
          type: string
        required: true
      tags:
      - metrics
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwnMetric'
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
      operationId: metrics_update
      description: Change a metric. Jobs keep the definition that they ran with, and
        tracks use the new one from now on.
      parameters:
      - in: path
        name: metric_name
        schema:
          type: string
        required: true
      tags:
      - metrics
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedDefinitionRequest'
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwnMetric'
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
      operationId: metrics_delete
      description: Delete a metric. Stored scores stay, and tracks that name it get
        no more of them.
      parameters:
      - in: path
        name: metric_name
        schema:
          type: string
        required: true
      tags:
      - metrics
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
        name: by
        schema:
          type: string
          minLength: 1
          maxLength: 1000
        description: A metadata key. Each of its values is also tested as a group.
      - in: query
        name: candidate
        schema:
          type: string
        required: true
      - in: query
        name: metrics
        schema:
          type: string
          minLength: 1
        description: Metric names with commas between. All that the jobs share if
          left out.
      - in: query
        name: pair_by
        schema:
          type: string
          minLength: 1
          maxLength: 1000
        description: A column of the files; `user_input` if left out.
      - in: query
        name: tolerance
        schema:
          type: number
          format: double
          maximum: 1
          minimum: 0
        description: The fall that matters; 0.05 if left out.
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
                outcome: holds
                tolerance: 0.05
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
                doubts: []
                warnings: []
                agreement: null
                lost_scores: []
                losses: []
                gains:
                - user_input: How much is an adult return ticket?
                  deltas:
                    faithfulness: 0.5
                  reason: null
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
                most_changed:
                - user_input: How much is an adult return ticket?
                  deltas:
                    faithfulness: 0.5
                  reason: null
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
      description: List the project's jobs, newest first.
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
      - in: query
        name: param
        schema:
          type: object
          additionalProperties:
            type: string
        description: Up to 10 parameters `param.KEY=VALUE`, such as `param.branch=main`.
        explode: true
        style: form
      - in: query
        name: status
        schema:
          enum:
          - pending
          - processing
          - completed
          - failed
          type: string
          minLength: 1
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
                  params:
                    k: 3
                    branch: main
                  definitions: {}
                  mask: []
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
                    model: gpt-6-luna
                    embedding_model: text-embedding-3-small
                  judge_name: default
                  progress:
                    rows_done: 8
                    rows_total: 8
                  seconds_left: null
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
                params:
                  k: 3
                  branch: main
                definitions: {}
                mask: []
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
                  model: gpt-6-luna
                  embedding_model: text-embedding-3-small
                judge_name: default
                progress:
                  rows_done: 8
                  rows_total: 8
                seconds_left: null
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
    patch:
      operationId: oneshot_jobs_update
      description: Rename a job.
      parameters:
      - in: path
        name: eval_uid
        schema:
          type: string
        required: true
      tags:
      - one-shot
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedJobChangeRequest'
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
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/InvalidInput'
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
  /api/v1/eval/oneshot/jobs/{eval_uid}/agreement:
    get:
      operationId: oneshot_jobs_agreement
      description: How well the judge agrees with people, and the share that they
        would call good.
      parameters:
      - in: path
        name: eval_uid
        schema:
          type: string
        required: true
      - in: query
        name: metric
        schema:
          type: string
          minLength: 1
        required: true
      tags:
      - reviews
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewAgreement'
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
  /api/v1/eval/oneshot/jobs/{eval_uid}/groups:
    get:
      operationId: oneshot_jobs_groups
      description: Break the rows that have been scored so far down by another column
        of the file.
      parameters:
      - in: query
        name: by
        schema:
          type: string
          minLength: 1
          maxLength: 1000
        description: A key of `metadata`, such as `category`.
        required: true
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
                $ref: '#/components/schemas/Breakdown'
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
  /api/v1/eval/oneshot/jobs/{eval_uid}/ratings:
    post:
      operationId: oneshot_jobs_ratings
      description: Take a column of the job's file as reviews.
      parameters:
      - in: path
        name: eval_uid
        schema:
          type: string
        required: true
      tags:
      - reviews
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RatingsColumnRequest'
        required: true
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ImportedRatings'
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
  /api/v1/eval/oneshot/jobs/{eval_uid}/review-queue:
    get:
      operationId: oneshot_jobs_review-queue
      description: The next ones to review, in a random order that is fixed.
      parameters:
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
          default: 20
      - in: query
        name: metric
        schema:
          type: string
          minLength: 1
        required: true
      tags:
      - reviews
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewQueue'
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
  /api/v1/eval/oneshot/jobs/{eval_uid}/reviews:
    get:
      operationId: oneshot_jobs_reviews_list
      description: List the reviews, newest first.
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          minLength: 1
        description: The `next` of the page before.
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
        name: metric
        schema:
          type: string
          minLength: 1
      tags:
      - reviews
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewPage'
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
      operationId: oneshot_jobs_reviews_create
      description: Save reviews by the key's owner, all or none. Each replaces their
        earlier one.
      parameters:
      - in: path
        name: eval_uid
        schema:
          type: string
        required: true
      tags:
      - reviews
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewReviewsRequest'
        required: true
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Saved'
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
  /api/v1/eval/oneshot/jobs/{eval_uid}/reviews/{review_uid}:
    delete:
      operationId: oneshot_jobs_reviews_delete
      description: Withdraw a review.
      parameters:
      - in: path
        name: eval_uid
        schema:
          type: string
        required: true
      - in: path
        name: review_uid
        schema:
          type: string
        required: true
      tags:
      - reviews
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
  /api/v1/eval/oneshot/jobs/{eval_uid}/rows:
    get:
      operationId: oneshot_jobs_rows
      description: List the rows that have been scored so far. `meta.KEY=VALUE` filters
        by any other column of the file.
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
        name: meta
        schema:
          type: object
          additionalProperties:
            type: string
        description: Up to 10 parameters `meta.KEY=VALUE`, such as `meta.user.id=42`.
        explode: true
        style: form
      - in: query
        name: topic
        schema:
          type: string
          format: uuid
        description: Only those in the topic with this `topic_id`.
      - in: query
        name: worst
        schema:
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
  /api/v1/eval/oneshot/jobs/{eval_uid}/topics:
    get:
      operationId: oneshot_jobs_topics
      description: Group a job's questions by meaning. The first request starts the
        work, so ask until it is `ready`.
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
                $ref: '#/components/schemas/Topics'
              example:
                status: ready
                reason: null
                topics:
                - topic_id: 0b0c5a52-6f0e-4a53-9d0b-7a1d2c3e4f50
                  name: Refund
                  examples:
                  - How do I get a refund?
                  - When will my refund arrive?
                  count: 25
                  bad_answers: 16
                  diagnosis: retrieval_miss
                  diagnoses:
                    retrieval_miss: 16
                    ok: 9
                  problems: 0.64
                  metrics:
                    context_relevance:
                      mean: 0.36
                      ci95:
                      - 0.157781
                      - 0.562219
                      count: 25
                  worse_on:
                  - context_relevance
                  more_problems: true
                  trend: null
                  repeated: null
                overall:
                  count: 45
                  diagnoses:
                    ok: 29
                    retrieval_miss: 16
                  problems: 0.355556
                  metrics:
                    context_relevance:
                      mean: 0.644444
                      ci95:
                      - 0.499008
                      - 0.789881
                      count: 45
                other:
                  count: 20
                  diagnoses:
                    ok: 20
                  problems: 0.0
                  metrics:
                    context_relevance:
                      mean: 1.0
                      ci95:
                      - 1.0
                      - 1.0
                      count: 20
                left_out:
                  other: 20
                  no_question: 3
                  waiting: 0
                  unscored: 0
                placed_by_words: 0
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/oneshot/ranking:
    get:
      operationId: oneshot_ranking
      description: Rank several completed jobs, and say which cannot be told from
        the best.
      parameters:
      - in: query
        name: jobs
        schema:
          type: string
          minLength: 1
        description: The ids of 2 to 20 completed jobs, with commas between.
        required: true
      - in: query
        name: metrics
        schema:
          type: string
          minLength: 1
        description: Metric names with commas between. All that the jobs share if
          left out.
      - in: query
        name: pair_by
        schema:
          type: string
          minLength: 1
          maxLength: 1000
        description: A column of the files; `user_input` if left out.
      tags:
      - one-shot
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ranking'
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
  /api/v1/eval/oneshot/read:
    post:
      operationId: oneshot_read
      description: Read a file as an upload would, and return its rows. It needs no
        `response`. Nothing is stored.
      tags:
      - one-shot
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadRequest'
        required: true
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FileRows'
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
  /api/v1/eval/project:
    get:
      operationId: project_get
      description: Show the project that the key opens.
      tags:
      - projects
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Project'
              example:
                project_uid: eef0dc71-faf7-4025-860a-4c7181390ac7
                name: Support bot
                role: member
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks:
    get:
      operationId: tracks_list
      description: List the project's tracks, active or not, newest first.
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
                  contexts_from_prompt: false
                  mask:
                  - email
                  - phone
                  judge: default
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
                contexts_from_prompt: false
                mask:
                - email
                - phone
                judge: default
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
                contexts_from_prompt: false
                mask:
                - email
                - phone
                judge: default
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
                missing_inputs: {}
                metrics_skipped: {}
                feedback:
                  waiting: 1
                  dropped: 0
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
                contexts_from_prompt: false
                mask:
                - email
                - phone
                judge: default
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
  /api/v1/eval/tracks/{track_uid}/agreement:
    get:
      operationId: tracks_agreement
      description: How well the judge agrees with people, and the share that they
        would call good.
      parameters:
      - in: query
        name: metric
        schema:
          type: string
          minLength: 1
        required: true
      - in: query
        name: since
        schema:
          type: string
          format: date-time
        description: Queries that started at this time or later.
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
        description: And before this. It keeps new ones out of the queue.
      tags:
      - reviews
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewAgreement'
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
  /api/v1/eval/tracks/{track_uid}/alerts:
    get:
      operationId: tracks_alerts_list
      description: List a track's rules, each with whether it is firing, and whether
        it could.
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
                  name: faithfulness is worse than 0.8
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
                name: faithfulness is worse than 0.8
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
                name: faithfulness is worse than 0.8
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
                name: faithfulness is worse than 0.75
                kind: metric_floor
                metric: faithfulness
                threshold: 0.75
                minutes: null
                url: https://hooks.example.com/evalsvc
                format: webhook
                active: true
                ready: true
                not_ready_reason: null
                url_gone_at: null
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
      description: Delete a rule with its history and deliveries.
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
                      rule: faithfulness is worse than 0.8
                      kind: metric_floor
                      metric: faithfulness
                      track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                      track: ferry bot
                      message: This is a test.
                      recovered: null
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
  /api/v1/eval/tracks/{track_uid}/alerts/{alert_uid}/history:
    get:
      operationId: tracks_alerts_history
      description: List every start and end of the rule's alerts, newest first.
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
                $ref: '#/components/schemas/AlertEventPage'
              example:
                next: null
                events:
                - event_uid: 6f2c81d4-0b9a-4c35-a7e2-58d3f1b06c97
                  type: alert.resolved
                  rule: faithfulness is worse than 0.8
                  message: faithfulness is back at 0.83.
                  recovered: true
                  trace_ids: []
                  positions: []
                  created_at: '2026-03-02T11:40:12.310552Z'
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
                    rule: faithfulness is worse than 0.8
                    kind: metric_floor
                    metric: faithfulness
                    track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                    track: ferry bot
                    message: This is a test.
                    recovered: null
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
  /api/v1/eval/tracks/{track_uid}/erase:
    post:
      operationId: tracks_erase
      description: Erase every trace that has this metadata, whatever its state. If
        the request is cut off, repeat it.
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
              $ref: '#/components/schemas/ErasureRequest'
            example:
              metadata:
                user.id: u7
        required: true
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Erased'
              example:
                erased: 3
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
          - any_query
          type: string
          default: scored
          minLength: 1
        description: '`any_query` is `scored`, `sampled_out` and `over_budget` together.'
      - in: query
        name: status
        schema:
          enum:
          - ok
          - error
          type: string
          minLength: 1
      - in: query
        name: topic
        schema:
          type: string
          format: uuid
        description: Only those in the topic with this `topic_id`.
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
            Left-Out:
              schema:
                type: integer
              description: How many matching queries this file passes over.
            Export-Note:
              schema:
                type: string
              description: Why, or why the file is empty. Its wording may change.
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
  /api/v1/eval/tracks/{track_uid}/feedback:
    post:
      operationId: tracks_feedback_create
      description: Take an end user's thumb, with a `full` or `ingest` key. The reply
        is the same whatever the trace.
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
              $ref: '#/components/schemas/NewFeedbackRequest'
            example:
              trace_id: 5b8efff798038103d269b633813fc60c
              good: false
              comment: That is last year's timetable.
        required: true
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Message'
              example:
                message: The feedback was received.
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
  /api/v1/eval/tracks/{track_uid}/groups:
    get:
      operationId: tracks_groups
      description: Break the queries that match the filters down by a key of their
        metadata.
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
        name: by
        schema:
          type: string
          minLength: 1
          maxLength: 1000
        description: A key of `metadata`, such as `category`.
        required: true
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
          - any_query
          type: string
          default: scored
          minLength: 1
        description: '`any_query` is `scored`, `sampled_out` and `over_budget` together.'
      - in: query
        name: status
        schema:
          enum:
          - ok
          - error
          type: string
          minLength: 1
      - in: query
        name: topic
        schema:
          type: string
          format: uuid
        description: Only those in the topic with this `topic_id`.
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
                $ref: '#/components/schemas/Breakdown'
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
          - any_query
          type: string
          default: scored
          minLength: 1
        description: '`any_query` is `scored`, `sampled_out` and `over_budget` together.'
      - in: query
        name: status
        schema:
          enum:
          - ok
          - error
          type: string
          minLength: 1
      - in: query
        name: topic
        schema:
          type: string
          format: uuid
        description: Only those in the topic with this `topic_id`.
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
                  position: 0
                  state: scored
                  reason: null
                  user_input: How much is an adult return ticket?
                  response: An adult return ticket costs 18 euros. Lunch is included.
                  started_at: '2026-03-02T09:30:00Z'
                  latency_ms: 1250.0
                  status: ok
                  error: null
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
      - in: query
        name: position
        schema:
          type: integer
          minimum: 0
          default: 0
        description: Which of the trace's queries.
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
                position: 0
                state: scored
                reason: null
                user_input: How much is an adult return ticket?
                response: An adult return ticket costs 18 euros. Lunch is included.
                started_at: '2026-03-02T09:30:00Z'
                latency_ms: 1250.0
                status: ok
                error: null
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
                nothing_retrieved: false
                telemetry_loss: null
                missing_inputs: {}
                retrieved_context_ids: null
                model: gpt-6-sol
                tokens:
                  prompt: 310
                  completion: 14
                  total: 324
                judge:
                  kind: openai
                  model: gpt-6-luna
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
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
    delete:
      operationId: tracks_queries_delete
      description: Erase a trace with all of its queries, whatever its state. Its
        spans are refused from then on.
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
                $ref: '#/components/schemas/ErasedTrace'
              example:
                erased: 1
                message: Erased trace 4bf92f3577b34da6a3ce929d0e0e4736
          description: Done.
        '401':
          $ref: '#/components/responses/BadKey'
        '403':
          $ref: '#/components/responses/IngestOnlyKey'
        '404':
          $ref: '#/components/responses/NotFound'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks/{track_uid}/review-queue:
    get:
      operationId: tracks_review-queue
      description: The next ones to review, in a random order that is fixed.
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 20
      - in: query
        name: metric
        schema:
          type: string
          minLength: 1
        required: true
      - in: query
        name: since
        schema:
          type: string
          format: date-time
        description: Queries that started at this time or later.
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
        description: And before this. It keeps new ones out of the queue.
      tags:
      - reviews
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewQueue'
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
  /api/v1/eval/tracks/{track_uid}/reviews:
    get:
      operationId: tracks_reviews_list
      description: List the reviews, newest first.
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
      - in: query
        name: metric
        schema:
          type: string
          minLength: 1
      - in: query
        name: since
        schema:
          type: string
          format: date-time
        description: Queries that started at this time or later.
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
        description: And before this. It keeps new ones out of the queue.
      tags:
      - reviews
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewPage'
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
      operationId: tracks_reviews_create
      description: Save reviews by the key's owner, all or none. Each replaces their
        earlier one.
      parameters:
      - in: query
        name: since
        schema:
          type: string
          format: date-time
        description: Queries that started at this time or later.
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
        description: And before this. It keeps new ones out of the queue.
      tags:
      - reviews
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewReviewsRequest'
        required: true
      security:
      - apiKey: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Saved'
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
  /api/v1/eval/tracks/{track_uid}/reviews/{review_uid}:
    delete:
      operationId: tracks_reviews_delete
      description: Withdraw a review.
      parameters:
      - in: path
        name: review_uid
        schema:
          type: string
        required: true
      - in: query
        name: since
        schema:
          type: string
          format: date-time
        description: Queries that started at this time or later.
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
        description: And before this. It keeps new ones out of the queue.
      tags:
      - reviews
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
        '422':
          $ref: '#/components/responses/InvalidInput'
        '503':
          $ref: '#/components/responses/Unavailable'
  /api/v1/eval/tracks/{track_uid}/sessions/{session_id}:
    get:
      operationId: tracks_sessions_get
      description: Show the queries that have this `session.id`, scored or not, oldest
        first.
      parameters:
      - in: path
        name: session_id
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
                $ref: '#/components/schemas/Session'
              example:
                track_uid: 8e4c898f-98dc-41cb-8c3c-c88a36158c3b
                session_id: chat-42
                queries:
                - trace_id: 7c1e52b09a3d4f68b2e04d91c6a7f335
                  position: 0
                  state: scored
                  reason: null
                  user_input: How much is an adult return ticket?
                  response: An adult return ticket costs 18 euros. Lunch is included.
                  started_at: '2026-03-02T09:30:00Z'
                  latency_ms: 1250.0
                  status: ok
                  error: null
                  metrics:
                    faithfulness: 0.5
                    response_relevancy: 0.91
                    context_relevance: 1.0
                  null_reasons: {}
                  diagnosis: hallucination
                left_out: 0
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
      description: Volume, errors, diagnoses, latency, tokens and scores by UTC hour
        or day, oldest first.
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
          - any_query
          type: string
          default: scored
          minLength: 1
        description: '`any_query` is `scored`, `sampled_out` and `over_budget` together.'
      - in: query
        name: status
        schema:
          enum:
          - ok
          - error
          type: string
          minLength: 1
      - in: query
        name: topic
        schema:
          type: string
          format: uuid
        description: Only those in the topic with this `topic_id`.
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
                  diagnoses:
                    ok: 55
                    hallucination: 8
                    unknown: 1
                  unscored:
                    count: 190
                    errors: 2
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
  /api/v1/eval/tracks/{track_uid}/topics:
    get:
      operationId: tracks_topics
      description: Group the scored queries that match the filters by meaning. Ask
        until it is `ready`.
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
          - any_query
          type: string
          default: scored
          minLength: 1
        description: '`any_query` is `scored`, `sampled_out` and `over_budget` together.'
      - in: query
        name: status
        schema:
          enum:
          - ok
          - error
          type: string
          minLength: 1
      - in: query
        name: topic
        schema:
          type: string
          format: uuid
        description: Only those in the topic with this `topic_id`.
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
                $ref: '#/components/schemas/Topics'
              example:
                status: ready
                reason: null
                topics:
                - topic_id: 0b0c5a52-6f0e-4a53-9d0b-7a1d2c3e4f50
                  name: Refund
                  examples:
                  - How do I get a refund?
                  - When will my refund arrive?
                  count: 25
                  bad_answers: 16
                  diagnosis: retrieval_miss
                  diagnoses:
                    retrieval_miss: 16
                    ok: 9
                  problems: 0.64
                  metrics:
                    context_relevance:
                      mean: 0.36
                      ci95:
                      - 0.157781
                      - 0.562219
                      count: 25
                  worse_on:
                  - context_relevance
                  more_problems: true
                  trend: null
                  repeated: null
                overall:
                  count: 45
                  diagnoses:
                    ok: 29
                    retrieval_miss: 16
                  problems: 0.355556
                  metrics:
                    context_relevance:
                      mean: 0.644444
                      ci95:
                      - 0.499008
                      - 0.789881
                      count: 45
                other:
                  count: 20
                  diagnoses:
                    ok: 20
                  problems: 0.0
                  metrics:
                    context_relevance:
                      mean: 1.0
                      ci95:
                      - 1.0
                      - 1.0
                      count: 20
                left_out:
                  other: 20
                  no_question: 3
                  waiting: 0
                  unscored: 0
                placed_by_words: 0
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
    Agreement:
      type: object
      properties:
        same_diagnosis:
          type: integer
        undiagnosed:
          type: integer
          description: The rows that are `unknown` to either judge.
        disagreements:
          type: array
          items:
            $ref: '#/components/schemas/Disagreement'
          description: The other rows, those whose scores differ most first.
        mean_gaps:
          type: object
          additionalProperties:
            type: number
            format: double
          description: How far apart a row's two scores are.
      required:
      - disagreements
      - mean_gaps
      - same_diagnosis
      - undiagnosed
    AlertEvent:
      type: object
      properties:
        event_uid:
          type: string
          format: uuid
        type:
          $ref: '#/components/schemas/AlertEventType'
        rule:
          type: string
          description: The rule's name at the time.
        message:
          type: string
        recovered:
          type: boolean
          nullable: true
          description: 'Of an end: false if the rule stopped watching.'
        trace_ids:
          type: array
          items:
            type: string
          description: 'Of a start: its worst queries.'
        positions:
          type: array
          items:
            type: integer
          description: Of each of those in its trace.
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - event_uid
      - message
      - positions
      - recovered
      - rule
      - trace_ids
      - type
    AlertEventPage:
      type: object
      properties:
        next:
          type: string
          nullable: true
          description: The cursor of the following page, if there is one.
        events:
          type: array
          items:
            $ref: '#/components/schemas/AlertEvent'
      required:
      - events
      - next
    AlertEventType:
      enum:
      - alert.firing
      - alert.resolved
      type: string
    AlertFormat:
      enum:
      - webhook
      - slack
      type: string
    AlertKind:
      enum:
      - metric_drop
      - metric_floor
      - problems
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
        name:
          type: string
          description: What the rule watches for, in words.
        kind:
          $ref: '#/components/schemas/AlertKind'
        metric:
          type: string
          nullable: true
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
        ready:
          type: boolean
          readOnly: true
          description: Whether the rule could fire now.
        not_ready_reason:
          type: string
          nullable: true
          description: Why it could not.
        url_gone_at:
          type: string
          format: date-time
          nullable: true
          description: Set while a 410 from `url` stops messages.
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
      - name
      - not_ready_reason
      - ready
      - threshold
      - url
      - url_gone_at
    AlertRuleFormRequest:
      type: object
      description: |-
        The metric kinds read `metric` and `threshold`, `problems` and `errors` read `threshold`, and `silence` and
        `stalled` read `minutes`. Giving a field that the kind does not read is a 422. Only the floor's `threshold` has no
        default.
      properties:
        kind:
          allOf:
          - $ref: '#/components/schemas/AlertKind'
          description: '`metric_drop` if left out.'
        metric:
          type: string
          nullable: true
          minLength: 1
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
        empty_answers:
          type: integer
          description: Jobs of 0.1.0 lack it.
        small_talk:
          type: integer
          description: How many of the `ok` were only small talk, and so unchecked.
            Absent if none.
      required:
      - diagnoses
      - metrics
    Breakdown:
      type: object
      properties:
        by:
          type: string
        groups:
          type: array
          items:
            $ref: '#/components/schemas/Group'
          description: The 100 largest, worst first.
        overall:
          allOf:
          - $ref: '#/components/schemas/GroupFigures'
          description: Of all groups, with those that are left out.
        left_out:
          allOf:
          - $ref: '#/components/schemas/GroupsLeftOut'
          description: Smaller groups, and those whose value is too long for a filter.
      required:
      - by
      - groups
      - left_out
      - overall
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
        diagnoses:
          type: object
          additionalProperties:
            type: integer
          description: The count of each diagnosis.
        small_talk:
          type: integer
          description: How many of the `ok` were only small talk, and so unchecked.
            Absent if none.
        unscored:
          allOf:
          - $ref: '#/components/schemas/Unscored'
          description: Queries sampled out or over budget, which the other figures
            leave out.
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
      - diagnoses
      - errors
      - latency_ms
      - metrics
      - start
      - tokens
      - unscored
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
        reason:
          type: string
          nullable: true
          description: Why the row was lost, if it was.
        baseline:
          $ref: '#/components/schemas/ComparedRow'
        candidate:
          $ref: '#/components/schemas/ComparedRow'
      required:
      - baseline
      - candidate
      - deltas
      - reason
      - user_input
    Claim:
      type: object
      properties:
        text:
          type: string
        supported:
          type: boolean
        confidence:
          type: number
          format: double
          description: 'From the embedded judge: the chance that a person would call
            the claim supported.'
        reason:
          type: string
      required:
      - reason
      - supported
      - text
    ComparedGroup:
      type: object
      properties:
        value:
          type: string
          nullable: true
          description: As text. Null for the rows that lack the key.
        outcome:
          $ref: '#/components/schemas/Outcome'
        count:
          type: integer
          description: The baseline's rows in the group.
        paired_rows:
          type: integer
          description: The group's questions that both sides have.
        metrics:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/MetricComparison'
        regressions:
          type: array
          items:
            type: string
        doubts:
          type: array
          items:
            type: string
      required:
      - count
      - doubts
      - metrics
      - outcome
      - paired_rows
      - regressions
      - value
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
        outcome:
          $ref: '#/components/schemas/Outcome'
        tolerance:
          type: number
          format: double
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
        doubts:
          type: array
          items:
            type: string
          description: Why it is inconclusive, if it is.
        warnings:
          type: array
          items:
            type: string
        agreement:
          allOf:
          - $ref: '#/components/schemas/Agreement'
          nullable: true
          description: Only where two judges scored the same answers.
        lost_scores:
          type: array
          items:
            $ref: '#/components/schemas/LostScore'
          description: The pairs with a score in the baseline and none in the candidate.
        losses:
          type: array
          items:
            $ref: '#/components/schemas/ChangedRow'
          description: Every row that got worse, worst first.
        gains:
          type: array
          items:
            $ref: '#/components/schemas/ChangedRow'
          description: Every row that got better, best first.
        most_changed:
          type: array
          items:
            $ref: '#/components/schemas/ChangedRow'
          description: The 10 rows whose scores moved most, either way.
        by:
          type: string
          description: Only where `by` was given.
        groups:
          type: array
          items:
            $ref: '#/components/schemas/ComparedGroup'
          description: Only where `by` was given. The worst is first.
      required:
      - agreement
      - doubts
      - gains
      - losses
      - lost_scores
      - metrics
      - most_changed
      - outcome
      - paired_rows
      - regressions
      - tolerance
      - unpaired_rows
      - warnings
    CreatedAlertRule:
      type: object
      properties:
        alert_uid:
          type: string
          format: uuid
        name:
          type: string
          description: What the rule watches for, in words.
        kind:
          $ref: '#/components/schemas/AlertKind'
        metric:
          type: string
          nullable: true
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
        ready:
          type: boolean
          readOnly: true
          description: Whether the rule could fire now.
        not_ready_reason:
          type: string
          nullable: true
          description: Why it could not.
        url_gone_at:
          type: string
          format: date-time
          nullable: true
          description: Set while a 410 from `url` stops messages.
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
      - name
      - not_ready_reason
      - ready
      - secret
      - threshold
      - url
      - url_gone_at
    DatasetFormat:
      enum:
      - jsonl
      - json
      - csv
      - xlsx
      - parquet
      - auto
      type: string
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
    Disagreement:
      type: object
      properties:
        user_input:
          type: string
        baseline_row_id:
          type: integer
        candidate_row_id:
          type: integer
        baseline:
          $ref: '#/components/schemas/Diagnosis'
        candidate:
          $ref: '#/components/schemas/Diagnosis'
      required:
      - baseline
      - baseline_row_id
      - candidate
      - candidate_row_id
      - user_input
    EarlierMessage:
      type: object
      properties:
        role:
          type: string
          description: '`user` or `assistant`.'
        content:
          type: string
      required:
      - content
      - role
    Erased:
      type: object
      properties:
        erased:
          type: integer
          description: The number of traces.
      required:
      - erased
    ErasedTrace:
      type: object
      properties:
        erased:
          type: integer
          description: The number of traces.
        message:
          type: string
      required:
      - erased
      - message
    ErasureRequest:
      type: object
      properties:
        metadata:
          type: object
          additionalProperties:
            oneOf:
            - type: string
              minLength: 1
              maxLength: 1000
            - type: integer
          minProperties: 1
          maxProperties: 10
          description: A trace must have all of it.
      required:
      - metadata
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
    FeedbackCounts:
      type: object
      properties:
        waiting:
          type: integer
          description: The thumbs whose query has not been found yet.
        dropped:
          type: integer
          description: Those that waited too long, or among too many.
      required:
      - dropped
      - waiting
    FileRows:
      type: object
      properties:
        rows:
          type: array
          items:
            type: object
            additionalProperties: {}
          description: Each as a line of JSONL would hold it, with our names for the
            columns.
        warnings:
          type: array
          items:
            type: string
      required:
      - rows
      - warnings
    GoodRate:
      type: object
      properties:
        estimate:
          type: number
          format: double
          description: The share of all rows or queries that people would call good.
        ci95:
          type: array
          items:
            type: number
            format: double
          maxItems: 2
          minItems: 2
        count:
          type: integer
          description: The sampled reviews that it rests on.
        judge_weight:
          type: number
          format: double
          description: 0 where the scores tell nothing.
        worth_reviews:
          type: integer
          description: How many it would take to be as sure without the judge.
        reviews_to_halve:
          type: integer
          description: About how many more would halve the interval.
      required:
      - ci95
      - count
      - estimate
      - judge_weight
      - reviews_to_halve
      - worth_reviews
    Group:
      type: object
      properties:
        count:
          type: integer
        metrics:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/GroupMean'
        diagnoses:
          type: object
          additionalProperties:
            type: integer
          description: The count of each diagnosis.
        problems:
          type: number
          format: double
          nullable: true
          description: The share whose diagnosis is not `ok`.
        small_talk:
          type: integer
          description: Small talk that is `ok`, which `diagnoses` and `problems` leave
            out. Absent if none.
        value:
          type: string
          nullable: true
          description: As `meta.KEY` takes it. Null for those without the key.
        worse_on:
          type: array
          items:
            type: string
          description: The metrics on which it is clearly worse than the rest.
        more_problems:
          type: boolean
          description: Whether it clearly has more problems than the rest.
      required:
      - count
      - diagnoses
      - metrics
      - more_problems
      - problems
      - value
      - worse_on
    GroupFigures:
      type: object
      properties:
        count:
          type: integer
        metrics:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/GroupMean'
        diagnoses:
          type: object
          additionalProperties:
            type: integer
          description: The count of each diagnosis.
        problems:
          type: number
          format: double
          nullable: true
          description: The share whose diagnosis is not `ok`.
        small_talk:
          type: integer
          description: Small talk that is `ok`, which `diagnoses` and `problems` leave
            out. Absent if none.
      required:
      - count
      - diagnoses
      - metrics
      - problems
    GroupMean:
      type: object
      properties:
        mean:
          type: number
          format: double
          nullable: true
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
          description: How many have a score.
      required:
      - ci95
      - count
      - mean
    GroupsLeftOut:
      type: object
      properties:
        groups:
          type: integer
        count:
          type: integer
          description: The rows or queries in them.
      required:
      - count
      - groups
    ImportedRatings:
      type: object
      properties:
        saved:
          type: integer
        blank:
          type: integer
          description: The rows that have no rating.
      required:
      - blank
      - saved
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
        params:
          type: object
          additionalProperties: {}
        definitions:
          type: object
          additionalProperties:
            type: object
            additionalProperties: {}
          description: Of its own metrics, by name.
        mask:
          type: array
          items:
            type: string
          description: The kinds of personal data replaced.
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
        judge_name:
          type: string
        progress:
          $ref: '#/components/schemas/Progress'
        seconds_left:
          type: integer
          nullable: true
          description: An estimate, while rows are being scored.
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
      - definitions
      - error
      - eval_uid
      - judge
      - judge_name
      - mask
      - metrics_computed
      - metrics_skipped
      - name
      - params
      - progress
      - result_path
      - rows_evaluated
      - seconds_left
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
    JudgeAgreement:
      type: object
      properties:
        count:
          type: integer
          description: How many have both a verdict and a score.
        auroc:
          type: number
          format: double
          nullable: true
          description: Null until some are good and some bad.
        auroc_ci95:
          type: array
          items:
            type: number
            format: double
          nullable: true
          description: The low and high ends of the 95% interval. Null with fewer
            than two scores.
          maxItems: 2
          minItems: 2
        balanced_accuracy:
          type: number
          format: double
          nullable: true
          description: Cross-validated.
        balanced_accuracy_ci95:
          type: array
          items:
            type: number
            format: double
          nullable: true
          description: The low and high ends of the 95% interval. Null with fewer
            than two scores.
          maxItems: 2
          minItems: 2
        threshold:
          type: number
          format: double
          nullable: true
          description: A score at least this good is best called good.
        judge:
          $ref: '#/components/schemas/Judge'
        eval_uid:
          type: string
          format: uuid
          nullable: true
          description: The job that it scored.
        tokens_per_item:
          type: number
          format: double
          nullable: true
          description: On all metrics. Null if scores were reused.
      required:
      - auroc
      - auroc_ci95
      - balanced_accuracy
      - balanced_accuracy_ci95
      - count
      - eval_uid
      - judge
      - threshold
      - tokens_per_item
    JudgeList:
      type: object
      properties:
        judges:
          type: array
          items:
            $ref: '#/components/schemas/NamedJudge'
      required:
      - judges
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
    LostScore:
      type: object
      properties:
        baseline_row_id:
          type: integer
        candidate_row_id:
          type: integer
        reason:
          type: string
          description: '`empty_answer`, `nothing_retrieved`, `refusal`, `missed_refusal`,
            or the null''s reason.'
        metrics:
          type: array
          items:
            type: string
      required:
      - baseline_row_id
      - candidate_row_id
      - metrics
      - reason
    MaskEnum:
      enum:
      - email
      - phone
      - card
      - iban
      - ip
      type: string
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
        nothing_retrieved:
          type: integer
          description: The `missing_input` nulls whose retriever found nothing or
            gave no ids. Jobs of 0.1.0 lack it.
        right_refusals:
          type: integer
          description: The `no_claims` nulls of questions that the app was right to
            refuse.
        scored_refusals:
          type: integer
          description: The right refusals that are in the mean.
        mean_without_refusals:
          type: number
          format: double
          description: Absent if no other row has a score.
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
    MetricKind:
      enum:
      - pattern
      - column
      - rubric
      type: string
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
    Misjudged:
      type: object
      properties:
        row_id:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: In a job.
        trace_id:
          type: string
          description: In a track.
          maxLength: 32
        position:
          type: integer
          maximum: 32767
          minimum: 0
          description: In its trace. 0 if left out.
        user_input:
          type: string
        score:
          type: number
          format: double
        good:
          type: boolean
          description: What people say.
      required:
      - good
      - score
      - user_input
    NamedJudge:
      type: object
      properties:
        name:
          type: string
        kind:
          type: string
          description: '`embedded` or `openai`.'
        model:
          type: string
        default:
          type: boolean
      required:
      - default
      - kind
      - model
      - name
    NewFeedbackRequest:
      type: object
      properties:
        trace_id:
          type: string
          minLength: 32
          description: In hexadecimal. The trace need not have arrived.
          maxLength: 32
        position:
          type: integer
          maximum: 32767
          minimum: 0
          default: 0
          description: Which of the trace's queries.
        good:
          type: boolean
        comment:
          type: string
          nullable: true
          maxLength: 2000
      required:
      - good
      - trace_id
    NewMetricRequest:
      type: object
      properties:
        kind:
          $ref: '#/components/schemas/MetricKind'
        pattern:
          type: string
          minLength: 1
          description: In RE2's syntax.
          maxLength: 1000
        column:
          type: string
          minLength: 1
          description: It holds a number from 0 to 1, or a boolean.
          maxLength: 200
        question:
          type: string
          minLength: 1
          description: What an LLM judge is asked about each answer.
          maxLength: 4000
        levels:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 1000
          nullable: true
          description: The answers to choose from. The first scores 0 and the last
            1. Yes or no if left out.
          maxItems: 10
          minItems: 2
        higher_is_better:
          type: boolean
          default: true
        meaning:
          type: string
          default: ''
          maxLength: 300
        name:
          type: string
          minLength: 1
          maxLength: 32
          pattern: ^[a-z][a-z0-9]*(_[a-z0-9]+)*$
      required:
      - kind
      - name
    NewReviewRequest:
      type: object
      properties:
        row_id:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: In a job.
        trace_id:
          type: string
          minLength: 1
          description: In a track.
          maxLength: 32
        position:
          type: integer
          maximum: 32767
          minimum: 0
          description: In its trace. 0 if left out.
        metric:
          type: string
          minLength: 1
        good:
          type: boolean
        skipped:
          type: boolean
          description: In place of `good`, where the person cannot tell.
        comment:
          type: string
          nullable: true
          maxLength: 2000
      required:
      - metric
    NewReviewsRequest:
      type: object
      properties:
        reviews:
          type: array
          items:
            $ref: '#/components/schemas/NewReviewRequest'
          maxItems: 4000
          minItems: 1
      required:
      - reviews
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
            type: string
            minLength: 1
          nullable: true
          description: Null scores all the built-in ones that a query allows.
          maxItems: 64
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
        contexts_from_prompt:
          type: boolean
          description: Where a query records no documents, take the prompt's text
            as its contexts.
        judge:
          type: string
          minLength: 1
          description: A name from `GET /judges`. Stored scores stay as they are.
        mask:
          type: array
          items:
            $ref: '#/components/schemas/MaskEnum'
          description: What to replace with placeholders in spans that arrive from
            now on. Stored ones stay as they are.
      required:
      - name
    NullEnum:
      enum:
      - null
    Outcome:
      enum:
      - holds
      - inconclusive
      - regressed
      type: string
    OwnMetric:
      type: object
      properties:
        kind:
          $ref: '#/components/schemas/MetricKind'
        pattern:
          type: string
          description: In RE2's syntax.
          maxLength: 1000
        column:
          type: string
          description: It holds a number from 0 to 1, or a boolean.
          maxLength: 200
        question:
          type: string
          description: What an LLM judge is asked about each answer.
          maxLength: 4000
        levels:
          type: array
          items:
            type: string
            maxLength: 1000
          nullable: true
          description: The answers to choose from. The first scores 0 and the last
            1. Yes or no if left out.
          maxItems: 10
          minItems: 2
        higher_is_better:
          type: boolean
          default: true
        meaning:
          type: string
          default: ''
          maxLength: 300
        name:
          type: string
          maxLength: 32
          pattern: ^[a-z][a-z0-9]*(_[a-z0-9]+)*$
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - kind
      - name
    OwnMetrics:
      type: object
      properties:
        metrics:
          type: array
          items:
            $ref: '#/components/schemas/OwnMetric'
      required:
      - metrics
    PatchedAlertRuleFormRequest:
      type: object
      description: |-
        The metric kinds read `metric` and `threshold`, `problems` and `errors` read `threshold`, and `silence` and
        `stalled` read `minutes`. Giving a field that the kind does not read is a 422. Only the floor's `threshold` has no
        default.
      properties:
        kind:
          allOf:
          - $ref: '#/components/schemas/AlertKind'
          description: '`metric_drop` if left out.'
        metric:
          type: string
          nullable: true
          minLength: 1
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
    PatchedDefinitionRequest:
      type: object
      properties:
        kind:
          $ref: '#/components/schemas/MetricKind'
        pattern:
          type: string
          minLength: 1
          description: In RE2's syntax.
          maxLength: 1000
        column:
          type: string
          minLength: 1
          description: It holds a number from 0 to 1, or a boolean.
          maxLength: 200
        question:
          type: string
          minLength: 1
          description: What an LLM judge is asked about each answer.
          maxLength: 4000
        levels:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 1000
          nullable: true
          description: The answers to choose from. The first scores 0 and the last
            1. Yes or no if left out.
          maxItems: 10
          minItems: 2
        higher_is_better:
          type: boolean
          default: true
        meaning:
          type: string
          default: ''
          maxLength: 300
    PatchedJobChangeRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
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
            type: string
            minLength: 1
          nullable: true
          description: Null scores all the built-in ones that a query allows.
          maxItems: 64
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
        contexts_from_prompt:
          type: boolean
          description: Where a query records no documents, take the prompt's text
            as its contexts.
        judge:
          type: string
          minLength: 1
          description: A name from `GET /judges`. Stored scores stay as they are.
        mask:
          type: array
          items:
            $ref: '#/components/schemas/MaskEnum'
          description: What to replace with placeholders in spans that arrive from
            now on. Stored ones stay as they are.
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
    Project:
      type: object
      properties:
        project_uid:
          type: string
          format: uuid
        name:
          type: string
        role:
          allOf:
          - $ref: '#/components/schemas/RoleEnum'
          description: That of the key's owner. Its scope may allow less.
      required:
      - name
      - project_uid
      - role
    QueryDetail:
      type: object
      properties:
        standalone_question:
          type: string
          description: What the metrics read in place of `user_input`. Only where
            there is a history.
        trace_id:
          type: string
        position:
          type: integer
          description: Among the queries of its trace, from 0.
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
        error:
          type: string
          nullable: true
          description: What the app's spans say went wrong, if it failed.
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
            - invalid_value
            - no_claims
            - small_talk
            - too_long
            - unreadable_language
            - judge_error
            - invalid_reply
            type: string
          description: Why each null in `metrics` is null.
        diagnosis:
          nullable: true
          oneOf:
          - $ref: '#/components/schemas/Diagnosis'
          - $ref: '#/components/schemas/NullEnum'
        user_comment:
          type: string
          description: What the end user wrote beside their thumb.
        history:
          type: array
          items:
            $ref: '#/components/schemas/EarlierMessage'
          description: The turns before it, oldest first, if it has any.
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
        nothing_retrieved:
          type: boolean
          description: Whether the app searched and found no document.
        retrieved_context_ids:
          type: array
          items:
            type: string
          nullable: true
          description: The ids of the documents, best first, as the app stated them
            or its spans record them.
        telemetry_loss:
          type: string
          nullable: true
          description: What a limit or a mask in the app's tracing took from the query,
            and what to set.
        missing_inputs:
          type: object
          additionalProperties:
            type: array
            items:
              type: string
          description: Each input that the query lacks, with the track's metrics that
            need it.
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
      - error
      - evidence
      - judge
      - latency_ms
      - metadata
      - metrics
      - missing_inputs
      - model
      - nothing_retrieved
      - null_reasons
      - position
      - reason
      - reference
      - response
      - retrieved_context_ids
      - retrieved_contexts
      - sources
      - started_at
      - state
      - status
      - telemetry_loss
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
        standalone_question:
          type: string
          description: What the metrics read in place of `user_input`. Only where
            there is a history.
        trace_id:
          type: string
        position:
          type: integer
          description: Among the queries of its trace, from 0.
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
        error:
          type: string
          nullable: true
          description: What the app's spans say went wrong, if it failed.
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
            - invalid_value
            - no_claims
            - small_talk
            - too_long
            - unreadable_language
            - judge_error
            - invalid_reply
            type: string
          description: Why each null in `metrics` is null.
        diagnosis:
          nullable: true
          oneOf:
          - $ref: '#/components/schemas/Diagnosis'
          - $ref: '#/components/schemas/NullEnum'
        user_comment:
          type: string
          description: What the end user wrote beside their thumb.
        history:
          type: array
          items:
            $ref: '#/components/schemas/EarlierMessage'
          description: The turns before it, oldest first, if it has any.
      required:
      - diagnosis
      - error
      - latency_ms
      - metrics
      - null_reasons
      - position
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
    QueueItem:
      type: object
      description: It has no scores, which would sway the person.
      properties:
        row_id:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: In a job.
        trace_id:
          type: string
          description: In a track.
          maxLength: 32
        position:
          type: integer
          maximum: 32767
          minimum: 0
          description: In its trace. 0 if left out.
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
      required:
      - reference
      - response
      - retrieved_contexts
      - user_input
    RankedMetric:
      type: object
      properties:
        higher_is_better:
          type: boolean
        best:
          type: integer
          description: The `position` of the best run.
      required:
      - best
      - higher_is_better
    RankedRun:
      type: object
      properties:
        position:
          type: integer
          description: Where the run stood in the request, from 0.
        eval_uid:
          type: string
          nullable: true
        name:
          type: string
        params:
          type: object
          additionalProperties: {}
          description: Only those that differ between the runs.
        rows:
          type: integer
        lost_rows:
          type: integer
          description: The rows with an empty answer or a refusal that was not called
            for.
        metrics:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/RankedScore'
      required:
      - eval_uid
      - lost_rows
      - metrics
      - name
      - params
      - position
      - rows
    RankedScore:
      type: object
      properties:
        mean:
          type: number
          format: double
          nullable: true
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
          description: The questions behind the mean.
        missing:
          type: integer
          description: The questions that another run has a score for, and this one
            lacks.
        verdict:
          allOf:
          - $ref: '#/components/schemas/RankedScoreVerdictEnum'
          description: Against the best run. `incomplete` lost or lacks too many questions
            to be placed.
        delta:
          type: number
          format: double
          nullable: true
          description: This run minus the best, on the questions both scored.
        delta_ci95:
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
      - delta
      - delta_ci95
      - mean
      - missing
      - verdict
    RankedScoreVerdictEnum:
      enum:
      - best
      - no_clear_difference
      - worse
      - incomplete
      type: string
    Ranking:
      type: object
      properties:
        sorted_by:
          type: string
          nullable: true
          description: The metric that orders `runs`.
        questions:
          type: integer
          description: 'How many are ranked on: those that at least half of the runs
            have.'
        params:
          type: array
          items:
            type: string
          description: The names of those that differ.
        metrics:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/RankedMetric'
        runs:
          type: array
          items:
            $ref: '#/components/schemas/RankedRun'
          description: The best is first.
        warnings:
          type: array
          items:
            type: string
      required:
      - metrics
      - params
      - questions
      - runs
      - sorted_by
      - warnings
    RatingsColumnRequest:
      type: object
      properties:
        metric:
          type: string
          minLength: 1
        column:
          type: string
          minLength: 1
          description: It holds true or false, 1 or 0, good or bad, yes or no, or
            pass or fail.
          maxLength: 200
      required:
      - column
      - metric
    RepeatedQuestion:
      type: object
      properties:
        question:
          type: string
        bad_answers:
          type: integer
      required:
      - bad_answers
      - question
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
    Review:
      type: object
      properties:
        row_id:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: In a job.
        trace_id:
          type: string
          description: In a track.
          maxLength: 32
        position:
          type: integer
          maximum: 32767
          minimum: 0
          description: In its trace. 0 if left out.
        review_uid:
          type: string
          format: uuid
        metric:
          type: string
        good:
          type: boolean
          nullable: true
        skipped:
          type: boolean
        comment:
          type: string
        reviewer:
          type: string
        text_changed:
          type: boolean
          description: Late spans changed the query, so this no longer counts.
        created_at:
          type: string
          format: date-time
      required:
      - comment
      - created_at
      - good
      - metric
      - review_uid
      - reviewer
      - skipped
      - text_changed
    ReviewAgreement:
      type: object
      properties:
        count:
          type: integer
          description: How many have both a verdict and a score.
        auroc:
          type: number
          format: double
          nullable: true
          description: Null until some are good and some bad.
        auroc_ci95:
          type: array
          items:
            type: number
            format: double
          nullable: true
          description: The low and high ends of the 95% interval. Null with fewer
            than two scores.
          maxItems: 2
          minItems: 2
        balanced_accuracy:
          type: number
          format: double
          nullable: true
          description: Cross-validated.
        balanced_accuracy_ci95:
          type: array
          items:
            type: number
            format: double
          nullable: true
          description: The low and high ends of the 95% interval. Null with fewer
            than two scores.
          maxItems: 2
          minItems: 2
        threshold:
          type: number
          format: double
          nullable: true
          description: A score at least this good is best called good.
        metric:
          type: string
        good_rate:
          allOf:
          - $ref: '#/components/schemas/GoodRate'
          nullable: true
          description: Null below 20 sampled reviews.
        judge_mean:
          type: number
          format: double
          nullable: true
        judge_count:
          type: integer
          description: The scores in `judge_mean`.
        total:
          type: integer
          description: The rows or queries that `good_rate` speaks of.
        left_out:
          type: object
          additionalProperties:
            type: integer
          description: 'A track''s traces outside `total`, if any: `unscored` by sampling
            or budget, `waiting` and `failed`.'
        sampled:
          type: integer
          description: The verdicts in the unbroken start of the queue.
        skipped:
          type: integer
          description: The skips in it.
        unscored:
          type: integer
          description: Left out of `count`, having no score.
        split:
          type: integer
          description: Left out of `count`, since as many people say good as bad.
        outdated:
          type: integer
          description: The reviews whose text has changed.
        disagreement_threshold:
          type: number
          format: double
          description: '`threshold`, or 0.5 where that parts nothing.'
        disagreement_count:
          type: integer
        disagreements:
          type: array
          items:
            $ref: '#/components/schemas/Misjudged'
          description: Up to 100, those furthest from the threshold first.
        reviewers:
          type: array
          items:
            $ref: '#/components/schemas/ReviewerAgreement'
          description: Each two people who reviewed the same things.
        judges:
          type: array
          items:
            $ref: '#/components/schemas/JudgeAgreement'
          description: The one that agrees best comes first.
        warnings:
          type: array
          items:
            type: string
      required:
      - auroc
      - auroc_ci95
      - balanced_accuracy
      - balanced_accuracy_ci95
      - count
      - disagreement_count
      - disagreement_threshold
      - disagreements
      - good_rate
      - judge_count
      - judge_mean
      - judges
      - left_out
      - metric
      - outdated
      - reviewers
      - sampled
      - skipped
      - split
      - threshold
      - total
      - unscored
      - warnings
    ReviewPage:
      type: object
      properties:
        next:
          type: string
          nullable: true
          description: The cursor of the following page, if there is one.
        reviews:
          type: array
          items:
            $ref: '#/components/schemas/Review'
      required:
      - next
      - reviews
    ReviewQueue:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/QueueItem'
        reviewed:
          type: integer
        total:
          type: integer
      required:
      - items
      - reviewed
      - total
    ReviewerAgreement:
      type: object
      properties:
        reviewers:
          type: array
          items:
            type: string
        count:
          type: integer
        same:
          type: number
          format: double
          description: The share on which they agree.
        same_ci95:
          type: array
          items:
            type: number
            format: double
          nullable: true
          description: The low and high ends of the 95% interval. Null with fewer
            than two scores.
          maxItems: 2
          minItems: 2
        kappa:
          type: number
          format: double
          nullable: true
      required:
      - count
      - kappa
      - reviewers
      - same
      - same_ci95
    RoleEnum:
      enum:
      - viewer
      - member
      - owner
      type: string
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
    Saved:
      type: object
      properties:
        saved:
          type: integer
      required:
      - saved
    ScoredRow:
      type: object
      properties:
        row_id:
          type: integer
        standalone_question:
          type: string
          description: What the metrics read in place of `user_input`. Only where
            there is a history.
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
            - invalid_value
            - no_claims
            - small_talk
            - too_long
            - unreadable_language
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
    Session:
      type: object
      properties:
        track_uid:
          type: string
          format: uuid
        session_id:
          type: string
        queries:
          type: array
          items:
            $ref: '#/components/schemas/QueryRow'
          description: The first 200, oldest first.
        left_out:
          type: integer
          description: How many came after those. The list of queries has them all,
            with `meta.session.id`.
      required:
      - left_out
      - queries
      - session_id
      - track_uid
    Source:
      type: object
      properties:
        span_id:
          type: string
        span:
          type: string
        attribute:
          type: string
        trace_id:
          type: string
          description: Of the earlier query that a history was copied from.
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
    Topic:
      type: object
      properties:
        count:
          type: integer
        metrics:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/GroupMean'
        diagnoses:
          type: object
          additionalProperties:
            type: integer
          description: The count of each diagnosis.
        problems:
          type: number
          format: double
          nullable: true
          description: The share whose diagnosis is not `ok`.
        small_talk:
          type: integer
          description: Small talk that is `ok`, which `diagnoses` and `problems` leave
            out. Absent if none.
        topic_id:
          type: string
          format: uuid
          description: As the filter `topic` takes it. It stays the same as queries
            join.
        name:
          type: string
          description: From its questions' own words. It may change.
        examples:
          type: array
          items:
            type: string
          description: Up to three of its questions.
        bad_answers:
          type: integer
          description: Those whose diagnosis is neither `ok` nor `unknown`.
        diagnosis:
          nullable: true
          description: The commonest, which may be `ok`.
          oneOf:
          - $ref: '#/components/schemas/Diagnosis'
          - $ref: '#/components/schemas/NullEnum'
        worse_on:
          type: array
          items:
            type: string
          description: The metrics on which it is clearly worse than the rest.
        more_problems:
          type: boolean
          description: Whether it clearly has more problems than the rest.
        trend:
          nullable: true
          description: Set if its share of a track's queries has clearly risen.
          oneOf:
          - $ref: '#/components/schemas/TrendEnum'
          - $ref: '#/components/schemas/NullEnum'
        repeated:
          allOf:
          - $ref: '#/components/schemas/RepeatedQuestion'
          nullable: true
          description: Set if it is clearly worse, and one question drew over half
            of its bad answers.
      required:
      - bad_answers
      - count
      - diagnoses
      - diagnosis
      - examples
      - metrics
      - more_problems
      - name
      - problems
      - repeated
      - topic_id
      - trend
      - worse_on
    Topics:
      type: object
      properties:
        status:
          allOf:
          - $ref: '#/components/schemas/TopicsStatusEnum'
          description: While it is `pending`, the topics are incomplete.
        reason:
          type: string
          nullable: true
          description: What holds the work up, if anything does.
        topics:
          type: array
          items:
            $ref: '#/components/schemas/Topic'
          description: The one with the most bad answers is first.
        overall:
          allOf:
          - $ref: '#/components/schemas/GroupFigures'
          description: Of all scored questions, in a topic or not.
        other:
          allOf:
          - $ref: '#/components/schemas/GroupFigures'
          description: Of the questions that fit no topic.
        left_out:
          allOf:
          - $ref: '#/components/schemas/TopicsLeftOut'
          description: How many are in no topic, by the reason.
        placed_by_words:
          type: integer
          description: Too many came at once to embed, so these are less sure.
      required:
      - left_out
      - other
      - overall
      - placed_by_words
      - reason
      - status
      - topics
    TopicsLeftOut:
      type: object
      properties:
        other:
          type: integer
          description: Questions that fit no topic.
        no_question:
          type: integer
          description: Small talk and empty questions.
        waiting:
          type: integer
          description: Questions that are yet to be placed.
        unscored:
          type: integer
          description: Rows with no scores yet, or queries sampled out or over budget.
      required:
      - no_question
      - other
      - unscored
      - waiting
    TopicsStatusEnum:
      enum:
      - pending
      - ready
      type: string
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
            type: string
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
        contexts_from_prompt:
          type: boolean
        judge:
          type: string
        mask:
          type: array
          items:
            type: string
        created_at:
          type: string
          format: date-time
      required:
      - active
      - contexts_from_prompt
      - created_at
      - daily_token_budget
      - judge
      - mask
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
            type: string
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
        contexts_from_prompt:
          type: boolean
        judge:
          type: string
        mask:
          type: array
          items:
            type: string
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
        feedback:
          $ref: '#/components/schemas/FeedbackCounts'
        missing_inputs:
          type: object
          additionalProperties:
            type: array
            items:
              type: string
          description: Each input that no recent query has, with those of `metrics`
            that need it.
        metrics_skipped:
          type: object
          additionalProperties:
            type: string
          description: Those that no query gets, and why.
      required:
      - active
      - contexts_from_prompt
      - created_at
      - daily_token_budget
      - feedback
      - judge
      - mask
      - metrics
      - metrics_skipped
      - missing_inputs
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
    TrendEnum:
      enum:
      - new
      - growing
      type: string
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
    Unscored:
      type: object
      properties:
        count:
          type: integer
        errors:
          type: integer
        thumbs_up:
          type: integer
          description: Left out if there is none.
        thumbs_down:
          type: integer
          description: Left out if there is none.
      required:
      - count
      - errors
    UploadRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
          description: At most 50 MiB and 4,000 rows.
        format:
          allOf:
          - $ref: '#/components/schemas/DatasetFormat'
          description: '`auto` goes by the extension. Left out, the name must end
            in `.jsonl`.'
        columns:
          type: string
          description: A JSON object from our name for a column to the file's.
        params:
          type: string
          description: 'A JSON object of strings, numbers and booleans: the app''s
            settings.'
        define:
          type: string
          description: 'A JSON object from name to definition: metrics for this job
            alone.'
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
        judge:
          type: string
          minLength: 1
          default: default
          description: A name from `GET /judges`.
        mask:
          type: string
          default: ''
          description: 'What to replace with placeholders, with commas: email, phone,
            card, iban, ip.'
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
      description: The key's scope, or its owner's role, does not allow this.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/Error'
          example:
            detail: This key may only send traces and feedback.
    NotFound:
      description: An id is unknown, malformed or another project's.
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
      description: The project has as many unfinished jobs as the server allows.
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
            detail: This project has 100 unfinished jobs; wait for one to end, or
              cancel one.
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
