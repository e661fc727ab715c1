from django.urls import include, path

from dashboard.pages import (
    accounts,
    alerts,
    compare,
    groups,
    home,
    job_list,
    jobs,
    joining,
    metrics,
    projects,
    ranking,
    tracks,
)
from dashboard.pages.reviews import urls as reviews

job = [
    path("cancel", jobs.cancel, name="job-cancel"),
    path("rename", job_list.rename, name="job-rename"),
    path("score-again", jobs.score_again, name="job-score-again"),
    path("delete", jobs.delete, name="job-delete"),
    path("result.json", jobs.download_json, name="job-json"),
    path("result.csv", jobs.download_csv, name="job-csv"),
    path("groups", groups.of_job, name="job-groups"),
    path("rows/<int:row_id>", jobs.row, name="row"),
    *reviews.of_job,
]
track = [
    path("settings", tracks.settings, name="track-settings"),
    path("switch", tracks.switch, name="track-switch"),
    path("use-prompt", tracks.use_prompt, name="track-use-prompt"),
    path("delete", tracks.delete, name="track-delete"),
    path("charts", tracks.filtered_charts, name="track-charts"),
    path("charts/exact", tracks.filtered_charts, {"exact": True}, name="track-charts-exact"),
    path("export", tracks.export, name="track-export"),
    path("groups", groups.of_track, name="track-groups"),
    path("queries/<str:trace_id>", tracks.query, name="query"),
    path("alerts", alerts.rules, name="alerts"),
    path("alerts/<str:alert_uid>/test", alerts.test, name="alert-test"),
    path("alerts/<str:alert_uid>/switch", alerts.switch, name="alert-switch"),
    path("alerts/<str:alert_uid>/delete", alerts.delete, name="alert-delete"),
    *reviews.of_track,
]
project = [
    path("invite", projects.invite, name="invite"),
    path("invitations/<str:invitation_uid>/withdraw", projects.withdraw, name="invitation-withdraw"),
    path("members/<str:user_uid>/role", projects.set_role, name="member-role"),
    path("members/<str:user_uid>/remove", projects.remove, name="member-remove"),
    path("leave", projects.leave, name="project-leave"),
    path("delete", projects.delete, name="project-delete"),
]
urlpatterns = [
    path("", home.home, name="home"),
    path("login", accounts.SignIn.as_view(), name="login"),
    path("logout", accounts.SignOut.as_view(), name="logout"),
    path("password", accounts.ChangePassword.as_view(), name="password"),
    path("keys", accounts.keys, name="keys"),
    path("keys/<str:prefix>/revoke", accounts.revoke_key, name="key-revoke"),
    path("projects", projects.projects, name="projects"),
    path("projects/<str:project_uid>", projects.project, name="project"),
    path("projects/<str:project_uid>/", include(project)),
    path("join/<str:token>", joining.join, name="join"),
    path("compare", compare.compare, name="compare"),
    path("ranking", ranking.ranking, name="ranking"),
    path("jobs", job_list.jobs, name="jobs"),
    path("jobs/<str:eval_uid>", jobs.job, name="job"),
    path("jobs/<str:eval_uid>/", include(job)),
    # `/metrics` is Prometheus's.
    path("own-metrics", metrics.metrics, name="own-metrics"),
    path("own-metrics/<str:metric_name>", metrics.metric, name="own-metric"),
    path("own-metrics/<str:metric_name>/delete", metrics.delete, name="own-metric-delete"),
    path("trials/<str:eval_uid>", metrics.trial, name="trial"),
    path("tracks", tracks.tracks, name="tracks"),
    path("tracks/<str:track_uid>", tracks.track, name="track"),
    path("tracks/<str:track_uid>/", include(track)),
]
