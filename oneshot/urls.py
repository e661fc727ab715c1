from rest_framework.routers import SimpleRouter

from oneshot.api import DecisionViewSet, JobViewSet, ResultViewSet
from oneshot.comparisons.api import ComparisonViewSet

router = SimpleRouter(trailing_slash=False, use_regex_path=False)
router.register("oneshot/jobs", JobViewSet, basename="job")
router.register("oneshot/results", ResultViewSet, basename="result")
router.register("oneshot", DecisionViewSet, basename="decision")
router.register("oneshot", ComparisonViewSet, basename="comparison")

urlpatterns = router.urls
