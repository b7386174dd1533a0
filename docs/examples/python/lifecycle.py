"""The steps of spec/lifecycle.md, in its order. Each check is one line, and names its rule.

A step checks, then claims, then retains, so a refused step changes nothing. It returns the state that it leads to.
Times and integers are taken to be whole numbers already: see assumption A2 in spec/assumptions.md.
"""

from types import SimpleNamespace as Fields
from typing import Any

from host import Host
from refusal import check
from strict_json import parse
from values import Call, Value, consumption_id, if_any, name_set, same

AFTER_YES = {"affirmed", "confirmed", "eligible", "authorized", "bound", "validated"}
OPEN = {"allowed", "needsConfirmation", "required", "frozen", "challenged", "presented"} | AFTER_YES
TAKEN_IN = {
    "propose": {"idle"},
    "require": {"needsConfirmation"},
    "freeze": {"required"},
    "challenge": {"frozen"},
    "present": {"challenged"},
    "respond": {"presented"},
    "confirm": {"affirmed"},
    "qualify": {"confirmed"},
    "authorize": {"eligible"},
    "authorizeDirect": {"allowed"},
    "bind": {"authorized"},
    "validate": {"bound", "validated"},
    "consume": {"validated"},
    "execute": {"consumed"},
    "settle": {"running"},
    "withdraw": OPEN,
    "lapse": {"challenged", "presented"},
    "expire": AFTER_YES | {"lapsed"},
    "invalidate": OPEN,
    "adopt": {"idle"},
}
VERDICTS = ("allow", "confirm", "deny")  # From the least strict to the most.
STATE_OF_VERDICT = {"allow": "allowed", "confirm": "needsConfirmation", "deny": "denied"}
SILENCE = "silence"


class Lifecycle:
    """One worker's view of one call. Steps and fields keep the names that the specification gives them."""

    def __init__(self, host: Host, call: Call) -> None:
        self.host = host
        self.call = call
        self.state = "idle"
        self.consumption_id = ""
        self.retained = Fields()

    def step(self, name: str, submitted: Fields, now: int) -> None:
        """Takes a step, or raises Refusal. This is the only way in."""
        check("order", self.state in TAKEN_IN[name], "wrong_state")
        self.state = getattr(self, name)(submitted, self.retained, now)

    def propose(self, submitted: Fields, retained: Fields, now: int) -> str:
        as_sent = self._take_in()
        tool = self.host.tools[self.call.tool]
        check("intake", tool.fits(as_sent), "invalid_arguments")
        arguments = tool.with_defaults(as_sent)
        policy = tool.policy(self.call.principal)
        check("propose.quorum", 1 <= policy.quorum <= len(policy.approvers), "invalid_quorum")
        verdicts = [verdict if verdict in VERDICTS else "deny" for verdict in (policy.verdict, submitted.escalation)]
        decision = self.host.make(
            "PolicyDecision",
            consumptionId=self.consumption_id,
            principal=self.call.principal,
            tool=self.call.tool,
            arguments=arguments,
            scope=tool.scope(arguments),
            registry=tool.registry(),
            policy=policy,
            verdict=max(verdicts, key=VERDICTS.index),
            warnings=submitted.warnings,
        )
        check("propose.undecided", self._claim("proposal", decision), "already_proposed")
        if decision.verdict == "deny":
            self._claim("end", "denied")
        retained.decision = decision
        return STATE_OF_VERDICT[decision.verdict]

    def require(self, submitted: Fields, retained: Fields, now: int) -> str:
        check("require.decisionGenuine", self.host.made(submitted.decision), "not_genuine")
        check("require.decision", same(submitted.decision, retained.decision), "decision_mismatch")
        check("require.verdict", retained.decision.verdict == "confirm", "wrong_verdict")
        retained.requirement = self.host.make("Requirement", decision=retained.decision)
        return "required"

    def freeze(self, submitted: Fields, retained: Fields, now: int) -> str:
        check("freeze.requirementGenuine", self.host.made(submitted.requirement), "not_genuine")
        check("freeze.requirement", same(submitted.requirement, retained.requirement), "requirement_mismatch")
        check("freeze.window", submitted.windowStart < submitted.windowEnd, "invalid_lifetime")
        check("freeze.expiresAt", submitted.windowEnd <= submitted.expiresAt, "invalid_lifetime")
        check("freeze.maxLifetime", 0 < submitted.maxLifetime, "invalid_lifetime")
        retained.prospective = self.host.make(
            "ProspectiveAuthorization",
            requirement=retained.requirement,
            authorizationId=submitted.authorizationId,
            replayId=submitted.replayId,
            generation=submitted.generation,
            windowStart=submitted.windowStart,
            windowEnd=submitted.windowEnd,
            expiresAt=submitted.expiresAt,
            maxLifetime=submitted.maxLifetime,
        )
        return "frozen"

    def challenge(self, submitted: Fields, retained: Fields, now: int) -> str:
        check("challenge.prospectiveGenuine", self.host.made(submitted.prospective), "not_genuine")
        check("challenge.prospective", same(submitted.prospective, retained.prospective), "prospective_mismatch")
        check("challenge.lifetime", now < submitted.expiresAt, "invalid_lifetime")
        check("challenge.windowEnd", submitted.expiresAt <= retained.prospective.windowEnd, "invalid_lifetime")
        check("challenge.unclaimed", self._stored("end") is None, "too_late")
        facts = self.host.make("PresentationFacts", prospective=retained.prospective, expiresAt=submitted.expiresAt)
        challenge = self.host.make(
            "Challenge",
            prospective=retained.prospective,
            facts=facts,
            challengeId=submitted.challengeId,
            issuedAt=now,
            expiresAt=submitted.expiresAt,
        )
        check("challenge.unasked", self._claim("challenge", challenge), "already_challenged")
        retained.facts, retained.challenge = facts, challenge
        return "challenged"

    def present(self, submitted: Fields, retained: Fields, now: int) -> str:
        check("present.challengeGenuine", self.host.made(submitted.challenge), "not_genuine")
        check("present.challenge", same(submitted.challenge, retained.challenge), "challenge_mismatch")
        check("present.facts", same(submitted.facts, retained.challenge.facts), "facts_mismatch")
        check("present.tenant", submitted.tenant == retained.decision.principal.tenant, "tenant_mismatch")
        check("present.subject", submitted.subject in retained.decision.policy.approvers, "subject_mismatch")
        check("present.complete", submitted.completeness == "complete", "incomplete_presentation")
        check("present.explicit", submitted.interaction == "explicit", "not_explicit_choice")
        check("present.notEarly", retained.challenge.issuedAt <= now, "not_yet_valid")
        check("present.notExpired", now < retained.challenge.expiresAt, "challenge_expired")
        retained.presentation = self.host.make(
            "PresentationEvidence",
            challenge=retained.challenge,
            facts=retained.facts,
            tenant=submitted.tenant,
            subject=submitted.subject,
            presentedAt=now,
        )
        return "presented"

    def respond(self, submitted: Fields, retained: Fields, now: int) -> str:
        principal = retained.decision.principal
        check("respond.challengeGenuine", self.host.made(submitted.challenge), "not_genuine")
        check("respond.challenge", same(submitted.challenge, retained.challenge), "challenge_mismatch")
        check("respond.presentationGenuine", self.host.made(submitted.presentation), "not_genuine")
        check("respond.presentation", same(submitted.presentation, retained.presentation), "presentation_mismatch")
        check("respond.authority", self.host.established(submitted.authority), "authority_not_genuine")
        check("respond.role", submitted.authority.role == "confirmation", "not_confirmation_authority")
        check("respond.tenant", submitted.tenant == principal.tenant, "tenant_mismatch")
        check("respond.subject", submitted.subject == retained.presentation.subject, "subject_mismatch")
        check("respond.session", submitted.session == principal.session, "session_mismatch")
        check("respond.delegation", submitted.delegation == principal.delegation, "delegation_mismatch")
        check("respond.notEarly", retained.presentation.presentedAt <= now, "not_yet_valid")
        check("respond.notExpired", now < retained.challenge.expiresAt, "challenge_expired")
        # A no ends the call, so for a no the claim decides this rule. A yes only reads the slot.
        end = "declined" if submitted.response == "negative" else "dismissed"
        is_no = submitted.response in ("negative", "dismissed")
        check("respond.unclaimed", self._claim("end", end) if is_no else self._stored("end") is None, "too_late")
        if is_no:
            return end

        check("respond.affirmative", submitted.response == "affirmative", "not_affirmative")
        previous = getattr(retained, "endorsement", None)
        earlier = previous.signers if previous else []
        check("respond.distinct", submitted.subject not in earlier, "already_agreed")
        keys = previous.fields.get("keys", []) if previous else []
        signature = getattr(submitted, "signature", None)
        check("respond.signed", signature is not None or not retained.decision.policy.signed, "signature_required")
        if signature:
            check("respond.keyHolder", signature.keyHolder == submitted.subject, "signature_mismatch")
            check("respond.signedFacts", signature.facts and same(signature.facts, retained.facts), "signature_mismatch")
            check("respond.signedSubject", signature.subject == submitted.subject, "signature_mismatch")
            check("respond.signedResponse", signature.response == "affirmative", "signature_mismatch")
            check("respond.distinctKey", signature.key not in keys, "key_already_used")
            keys = name_set([*keys, signature.key])

        if len(earlier) + 1 < retained.decision.policy.quorum:
            endorsement = self.host.make(
                "Endorsement",
                presentation=retained.presentation,
                previous=previous,
                signers=name_set([*earlier, submitted.subject]),
                confirmedAt=now,
                **if_any(keys=keys),
            )
            check("respond.seat", self._claim(f"seat{len(earlier) + 1}", endorsement), "seat_taken")
            return "endorsed"

        check("respond.lifetime", now < submitted.expiresAt, "invalid_lifetime")
        check("respond.windowStart", retained.prospective.windowStart < submitted.expiresAt, "invalid_lifetime")
        check("respond.windowEnd", submitted.expiresAt <= retained.prospective.windowEnd, "invalid_lifetime")
        yes = self.host.make(
            "AuthorityEvidence",
            challenge=retained.challenge,
            presentation=retained.presentation,
            tenant=submitted.tenant,
            subject=submitted.subject,
            session=submitted.session,
            delegation=submitted.delegation,
            confirmedAt=now,
            expiresAt=submitted.expiresAt,
            **if_any(endorsement=previous, key=signature and signature.key),
        )
        check("respond.unanswered", self._claim("answer", yes), "already_answered")
        retained.yes = yes
        return "affirmed"

    def confirm(self, submitted: Fields, retained: Fields, now: int) -> str:
        check("confirm.presentationGenuine", self.host.made(submitted.presentation), "not_genuine")
        check("confirm.presentation", same(submitted.presentation, retained.presentation), "presentation_mismatch")
        check("confirm.yesGenuine", self.host.made(submitted.yes), "not_genuine")
        check("confirm.yes", same(submitted.yes, retained.yes), "yes_mismatch")
        check("confirm.notEarly", retained.yes.confirmedAt <= now, "not_yet_valid")
        check("confirm.notExpired", now < retained.yes.expiresAt, "yes_expired")
        check("confirm.lifetime", now < submitted.expiresAt, "invalid_lifetime")
        retained.artifact = self.host.make(
            "Artifact", presentation=retained.presentation, yes=retained.yes, expiresAt=submitted.expiresAt
        )
        return "confirmed"

    def qualify(self, submitted: Fields, retained: Fields, now: int) -> str:
        check("qualify.artifactGenuine", self.host.made(submitted.artifact), "not_genuine")
        check("qualify.artifact", same(submitted.artifact, retained.artifact), "artifact_mismatch")
        check("qualify.notEarly", retained.yes.confirmedAt <= now, "not_yet_valid")
        check("qualify.notExpired", now < retained.yes.expiresAt, "yes_expired")
        check("qualify.artifactNotExpired", now < retained.artifact.expiresAt, "artifact_expired")
        check("qualify.windowStart", retained.prospective.windowStart <= now, "not_yet_valid")
        retained.eligibility = self.host.make("Eligibility", artifact=retained.artifact, qualifiedAt=now)
        return "eligible"

    def authorize(self, submitted: Fields, retained: Fields, now: int) -> str:
        frozen = retained.prospective
        check("authorize.decisionGenuine", self.host.made(submitted.decision), "not_genuine")
        check("authorize.decision", same(submitted.decision, retained.decision), "decision_mismatch")
        check("authorize.eligibilityGenuine", self.host.made(submitted.eligibility), "not_genuine")
        check("authorize.eligibility", same(submitted.eligibility, retained.eligibility), "eligibility_mismatch")
        check("authorize.authorizationId", submitted.authorizationId == frozen.authorizationId, "terms_mismatch")
        check("authorize.replayId", submitted.replayId == frozen.replayId, "terms_mismatch")
        check("authorize.generation", submitted.generation == frozen.generation, "terms_mismatch")
        check("authorize.expiresAt", submitted.expiresAt == frozen.expiresAt, "terms_mismatch")
        check("authorize.maxLifetime", submitted.maxLifetime == frozen.maxLifetime, "terms_mismatch")
        check("authorize.registry", self._registry_is_unchanged(), "stale_registry")
        check("authorize.policy", self._policy_is_unchanged(), "stale_policy")
        retained.authorization = self._issue(submitted, retained.eligibility, retained.eligibility.qualifiedAt)
        return "authorized"

    def authorizeDirect(self, submitted: Fields, retained: Fields, now: int) -> str:
        expires_at = min(submitted.expiresAt, now + submitted.maxLifetime)
        check("authorizeDirect.decisionGenuine", self.host.made(submitted.decision), "not_genuine")
        check("authorizeDirect.decision", same(submitted.decision, retained.decision), "decision_mismatch")
        check("authorizeDirect.verdict", retained.decision.verdict == "allow", "wrong_verdict")
        check("authorizeDirect.lifetime", now < expires_at, "invalid_lifetime")
        check("authorizeDirect.registry", self._registry_is_unchanged(), "stale_registry")
        check("authorizeDirect.policy", self._policy_is_unchanged(), "stale_policy")
        retained.authorization = self._issue(submitted, None, now)
        return "authorized"

    def bind(self, submitted: Fields, retained: Fields, now: int) -> str:
        check("bind.authorizationGenuine", self.host.made(submitted.authorization), "not_genuine")
        check("bind.authorization", same(submitted.authorization, retained.authorization), "authorization_mismatch")
        retained.consumptionBinding = self.host.make(
            "ConsumptionBinding", authorization=retained.authorization, consumptionId=self.consumption_id
        )
        return "bound"

    def validate(self, submitted: Fields, retained: Fields, now: int) -> str:
        authorization, tie = retained.authorization, retained.consumptionBinding
        check("validate.authorizationGenuine", self.host.made(submitted.authorization), "not_genuine")
        check("validate.authorization", same(submitted.authorization, authorization), "authorization_mismatch")
        check("validate.consumptionBindingGenuine", self.host.made(submitted.consumptionBinding), "not_genuine")
        check("validate.consumptionBinding", same(submitted.consumptionBinding, tie), "consumption_binding_mismatch")
        check("validate.scope", submitted.scope == retained.decision.scope, "scope_mismatch")
        check("validate.notEarly", authorization.issuedAt <= now, "not_yet_valid")
        check("validate.notExpired", now < authorization.expiresAt, "authorization_expired")
        retained.reference = self.host.make(
            "Reference", authorization=authorization, consumptionBinding=tie, scope=submitted.scope
        )
        return "validated"

    def consume(self, submitted: Fields, retained: Fields, now: int) -> str:
        check("consume.referenceGenuine", self.host.made(submitted.reference), "not_genuine")
        check("consume.reference", same(submitted.reference, retained.reference), "reference_mismatch")
        check("consume.notEarly", retained.authorization.issuedAt <= now, "not_yet_valid")
        check("consume.notExpired", now < retained.authorization.expiresAt, "authorization_expired")
        check("consume.registry", self._registry_is_unchanged(), "stale_registry")
        check("consume.policy", self._policy_is_unchanged(), "stale_policy")
        check("consume.escalation", submitted.escalation in ("allow", retained.decision.verdict), "escalated")
        check("consume.unclaimed", self._claim("end", "consumed"), "already_ended")
        retained.permit = self.host.make("Permit", reference=retained.reference)
        return "consumed"

    def execute(self, submitted: Fields, retained: Fields, now: int) -> str:
        decision = retained.permit.reference.authorization.decision
        # Leave `consumed` first: a tool that raises must not be started again.
        self.state = "running"
        self.host.tools[decision.tool].run(decision)
        return "running"

    def settle(self, submitted: Fields, retained: Fields, now: int) -> str:
        outcome = submitted.outcome if submitted.outcome in ("succeeded", "failed") else "unknown"
        self._claim("outcome", outcome)
        return outcome

    def withdraw(self, submitted: Fields, retained: Fields, now: int) -> str:
        caller, by_host = retained.decision.principal, submitted.party == "host"
        parties = (caller.subject, *retained.decision.policy.approvers)
        check("withdraw.tenant", by_host or submitted.tenant == caller.tenant, "tenant_mismatch")
        check("withdraw.subject", by_host or submitted.subject in parties, "not_a_party")
        check("withdraw.unclaimed", self._claim("end", "withdrawn"), "too_late")
        return "withdrawn"

    def lapse(self, submitted: Fields, retained: Fields, now: int) -> str:
        check("lapse.due", retained.challenge.expiresAt <= now, "not_due")
        check("lapse.unclaimed", self._stored("end") is None, "too_late")
        check("lapse.unanswered", self._claim("answer", SILENCE), "already_answered")
        return "lapsed"

    def expire(self, submitted: Fields, retained: Fields, now: int) -> str:
        window_has_ended = hasattr(retained, "prospective") and retained.prospective.windowEnd <= now
        check("expire.due", self.state == "lapsed" or window_has_ended, "not_due")
        check("expire.unclaimed", self._claim("end", "expired"), "too_late")
        return "expired"

    def invalidate(self, submitted: Fields, retained: Fields, now: int) -> str:
        is_unchanged = self._registry_is_unchanged() and self._policy_is_unchanged()
        is_escalated = submitted.escalation not in ("allow", retained.decision.verdict)
        check("invalidate.changed", is_escalated or not is_unchanged, "not_stale")
        check("invalidate.unclaimed", self._claim("end", "stale"), "too_late")
        return "stale"

    def adopt(self, submitted: Fields, retained: Fields, now: int) -> str:
        self._take_in()
        decision, challenge, answer = map(self._stored, ("proposal", "challenge", "answer"))
        check("adopt.known", decision is not None, "unknown_call")
        retained.decision = decision
        if challenge is None:
            return STATE_OF_VERDICT[decision.verdict]
        retained.requirement, retained.prospective = challenge.prospective.requirement, challenge.prospective
        retained.facts, retained.challenge = challenge.facts, challenge
        if answer == SILENCE:
            return "lapsed"
        seat = 1
        while endorsement := self._stored(f"seat{seat}"):
            retained.endorsement, seat = endorsement, seat + 1
        if answer is None:
            return "challenged"
        retained.presentation, retained.yes = answer.presentation, answer
        return "affirmed"

    def _take_in(self) -> Any:
        """Reads the arguments as they were sent, which fixes the call's identity."""
        check("intake", self.call.tool in self.host.tools, "unknown_tool")
        as_sent = parse(self.call.text)
        self.consumption_id = consumption_id(self.host.name, self.call, as_sent)
        return as_sent

    def _issue(self, terms: Fields, eligibility: Value | None, issued_at: int) -> Value:
        return self.host.make(
            "Authorization",
            decision=self.retained.decision,
            eligibility=eligibility,
            authorizationId=terms.authorizationId,
            replayId=terms.replayId,
            generation=terms.generation,
            issuedAt=issued_at,
            expiresAt=min(terms.expiresAt, issued_at + terms.maxLifetime),
        )

    def _registry_is_unchanged(self) -> bool:
        return self.host.tools[self.call.tool].registry() == self.retained.decision.registry

    def _policy_is_unchanged(self) -> bool:
        return self.host.tools[self.call.tool].policy(self.call.principal) == self.retained.decision.policy

    def _stored(self, slot: str) -> Any:
        return self.host.read(self.consumption_id, slot)

    def _claim(self, slot: str, value: Any) -> bool:
        return self.host.claim(self.consumption_id, slot, value)
