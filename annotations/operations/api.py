from django.urls import path
from rest_framework import generics, serializers

from annotations.accounts.access import ADMINS
from annotations.jobs.models import Worker
from annotations.operations.status import Status, read_status


class WorkerSerializer(serializers.ModelSerializer):
    class Meta:
        model = Worker
        fields = ["name", "duties", "device", "seen_at"]


class QueueSerializer(serializers.Serializer):
    name = serializers.CharField()
    workers = serializers.IntegerField()
    running = serializers.IntegerField()
    waiting = serializers.IntegerField()


class StatusSerializer(serializers.Serializer):
    database = serializers.CharField()
    broker = serializers.CharField()
    broker_ok = serializers.BooleanField()
    files = serializers.CharField()
    sweeper_ok = serializers.BooleanField()
    workers = WorkerSerializer(many=True)
    queues = QueueSerializer(many=True)


class StatusView(generics.RetrieveAPIView):
    """The database, the broker, the workers with their devices, and the queues."""

    read_roles = ADMINS
    serializer_class = StatusSerializer

    def get_object(self) -> Status:
        return read_status()


urlpatterns = [path("status/", StatusView.as_view(), name="status")]
