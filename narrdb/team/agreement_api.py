"""How far a book's annotators agree, as its Team tab shows."""

from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.admin.access import signed_in
from annotations.models import Book
from annotations.teamwork.agreement import Agreement, agreement
from annotations.teamwork.ballots import KINDS, comparable
from narrdb.tables.parameters import Parameters
from narrdb.tables.schemas import FINDING_ERRORS


class AgreementParameters(Parameters):
    labels = serializers.ChoiceField(
        ("all", "blind"), required=False, help_text="By default, the blind ones if there are any."
    )


class CoefficientSerializer(serializers.Serializer):
    value = serializers.FloatField(allow_null=True, help_text="Null if no two answers differ.")
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)
    units = serializers.IntegerField(help_text="The turns or characters that were compared.")
    unanimous = serializers.IntegerField()


class KappaSerializer(CoefficientSerializer):
    annotators = serializers.ListField(child=serializers.CharField())


class AgreementSerializer(serializers.Serializer):
    only_blind = serializers.BooleanField()
    alpha = CoefficientSerializer(help_text="Krippendorff's alpha.")
    kappas = KappaSerializer(many=True, help_text="Cohen's kappa, for each pair.")


class BookAgreementSerializer(serializers.Serializer):
    speaker = AgreementSerializer()
    gender = AgreementSerializer()


class AgreementView(APIView):
    @extend_schema(
        operation_id="agreement",
        summary="The annotators' agreement on a book's speakers and genders, with intervals.",
        tags=["team"],
        parameters=[AgreementParameters],
        responses={200: BookAgreementSerializer, **FINDING_ERRORS},
    )
    def get(self, request: Request, slug: str) -> Response:
        chosen = AgreementParameters.of(request).get("labels", "")
        book, labels = get_object_or_404(Book, slug=slug), comparable(signed_in(request))
        found = {kind: _record(agreement(book, kind, labels, chosen)) for kind in KINDS}
        return Response(BookAgreementSerializer(found).data)


def _record(found: Agreement) -> dict[str, Any]:
    kappas = [{"annotators": pair, **asdict(kappa)} for pair, kappa in found.kappas.items()]
    return {"only_blind": found.only_blind, "alpha": found.alpha, "kappas": kappas}
