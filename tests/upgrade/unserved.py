"""Reads what the API does not show, or shows only among words that a later release may change."""

from django.core.files.storage import default_storage

from evalsvc.core.models import ApiKey, Membership, Project, ReviewHold, User
from evalsvc.core.projects.invitations import invitation_for
from oneshot.models import Job
from oneshot.trials import trial_of
from tracking.models import JudgeChange


def unserved(invitation_tokens):
    staff = User.objects.filter(is_staff=True, is_superuser=False)
    return {
        "permissions": {user.username: sorted(user.get_all_permissions()) for user in staff},
        "members": _listed(Membership, "project__name", "user__username", "role"),
        "keys": _listed(ApiKey, "prefix", "name", "scope", "project__name", "owner__username"),
        "homes": _listed(Project, "name", "home_of__username"),
        "invitations": [[each.project.name, each.role] for each in map(invitation_for, invitation_tokens)],
        "trials": [_trial_scores(job) for job in Job.objects.filter(name="trial.jsonl")],
        "upload_sizes": {str(job.uid): default_storage.size(job.dataset_path) for job in Job.objects.all()},
        "upload_warnings": {str(job.uid): job.warnings for job in Job.objects.exclude(warnings=[])},
        "review_holds": _listed(ReviewHold, "collection", "item", "metric", "reviewer"),
        "judge_changes": _listed(JudgeChange, "track__uid", "at", "judge_id"),
    }


def _listed(model, *fields):
    return [list(map(str, values)) for values in model.objects.order_by("pk").values_list(*fields)]


def _trial_scores(job):
    return [row.scores for row in trial_of(job.project, str(job.uid)).rows.order_by("row_id")]
