/-! ## Certificates

A certificate supposes a counterexample and derives a contradiction. Nothing is searched for: Lean's kernel runs
`refutes`, and `replay` says what follows. -/

section
open Lean.Grind Lean.Grind.Field.NormNum

inductive Summand
  /-- The polynomial of a line, as it is. -/
  | line (i : Nat)
  /-- A positive weight, times a square, times the polynomials of some lines. -/
  | product (weight : Rat) (root : Poly) (lines : List Nat)
  /-- Any multiple of an equation. -/
  | multiple (factor : Poly) (line : Nat)

inductive Line
  /-- A hypothesis, the denial of the goal, or a law. -/
  | fact (i : Nat)
  | split (s : Sign) (p : Poly)
  | consecutive (n : Poly)
  | part (line k : Nat)
  | case (line k : Nat)
  | cases (line : Nat) (ends : List Nat)
  | sum (summands : List Summand)

/-- The formula holds, if the cases that were supposed do. -/
structure Derived where
  formula : Formula
  cases : List Formula := []

/-- The polynomial has the sign, if the cases that were supposed hold. -/
structure Signed where
  sign : Sign
  poly : Poly
  cases : List Formula := []

def Derived.holds (ρ : Nat → K) (d : Derived) : Prop := (∀ c ∈ d.cases, c.holds ρ) → d.formula.holds ρ
def Signed.holds (ρ : Nat → K) (s : Signed) : Prop := (∀ c ∈ s.cases, c.holds ρ) → s.sign.holds (s.poly.value ρ)

/-- `List.getD`, which Lean's kernel would take longer over. -/
def nth (xs : List α) (i : Nat) (other : α) : α :=
  List.rec (motive := fun _ => α) other (fun x _ _ => x)
    (Nat.rec (motive := fun _ => List α) xs (fun _ rest => rest.rec [] fun _ tail _ => tail) i)

theorem nth_eq (xs : List α) (i other) : nth xs i other = xs.getD i other := by
  have : Nat.rec (motive := fun _ => List α) xs (fun _ rest => rest.rec [] fun _ tail _ => tail) i = xs.drop i := by
    induction i with
    | zero => rfl
    | succ i ih => simp only [ih, ← List.tail_drop]; cases xs.drop i <;> rfl
  rw [nth, this, List.getD_eq_getElem?_getD, ← List.head?_drop]
  cases xs.drop i <;> rfl

/-- What a line gives that follows no rule. -/
def nothing : Derived := ⟨.truth true, []⟩
def union (a b : List Formula) : List Formula := (Formula.without b a).rec b fun f _ rest => f :: rest

def Derived.signed (d : Derived) : Signed :=
  d.formula.rec (⟨·, ·, d.cases⟩) (fun _ => ⟨.zero, [], []⟩) fun _ _ _ _ _ => ⟨.zero, [], []⟩

def Signed.mul (a b : Signed) : Signed :=
  ⟨if a.sign = .positive ∧ b.sign = .positive then .positive else .nonnegative, a.poly.mul b.poly, union a.cases b.cases⟩

def Signed.add (a b : Signed) : Signed :=
  ⟨b.sign.rec a.sign (a.sign.rec b.sign b.sign a.sign) b.sign, a.poly.add b.poly, union a.cases b.cases⟩

def Summand.signed (line : Nat → Derived) : Summand → Signed
  | .line i => (line i).signed
  | product weight root lines =>
    if 0 < weight then
      lines.foldr (fun i => (line i).signed.mul)
        ⟨if root.same .one then .positive else .nonnegative, (root.mul root).scale weight, []⟩
    else nothing.signed
  | multiple factor i =>
    if (line i).signed.sign = .zero then ⟨.zero, factor.mul (line i).signed.poly, (line i).signed.cases⟩
    else nothing.signed

/-- What follows from one of the alternatives, given what was derived in each. -/
def gather : List Formula → List Derived → Derived
  | [], _ => ⟨.truth false, []⟩
  | alternative :: others, d :: ds =>
    ⟨.join false d.formula (gather others ds).formula,
      union (Formula.without [alternative] d.cases) (gather others ds).cases⟩
  | _, [] => nothing

def Line.derive (atoms : Atoms) (facts : List Statement) (line : Nat → Derived) : Line → Derived
  | fact i => ⟨(atoms.formula (facts.getD i .always)).getD (.truth true), []⟩
  | split s p =>
    let test := Formula.constraint atoms.integers s p
    ⟨.join false test (test.negation atoms.integers), []⟩
  | consecutive n =>
    if n.integral atoms.integers then ⟨.constraint atoms.integers .nonnegative ((n.mul n).add n.neg), []⟩ else nothing
  | part i k => ⟨nth ((line i).formula.parts true) k (.truth true), (line i).cases⟩
  | case i k =>
    let alternative := nth ((line i).formula.parts false) k (.truth true)
    ⟨alternative, [alternative]⟩
  | cases i ends =>
    let all := gather ((line i).formula.parts false) (ends.map line)
    ⟨all.formula, union (line i).cases all.cases⟩
  | sum summands =>
    let total := summands.foldr (fun s => (s.signed line).add) nothing.signed
    ⟨.constraint atoms.integers total.sign total.poly, total.cases⟩

/-- Lines come in pages of 32, since a long list is slow to go through. Line `32 a + b` is `a` pages back, and `b` lines
before the last that has been derived there. -/
def lookUp (done : List (List Derived)) (current : List Derived) (i : Nat) : Derived :=
  (i.ble 31).rec (nth (nth done (i.div 32).pred []) (i.mod 32) nothing) (nth current i nothing)

def derivePage (atoms : Atoms) (facts : List Statement) (done : List (List Derived)) (page : List Line) :=
  page.foldl (fun current line => line.derive atoms facts (lookUp done current) :: current) [] :: done

def refutes (atoms : Atoms) (facts : List Statement) (pages : List (List Line)) : Bool :=
  match pages.foldl (derivePage atoms facts) [] with
  | (⟨.truth false, []⟩ :: _) :: _ => true
  | _ => false

variable {ρ : Nat → K}

theorem mem_union : c ∈ union a b ↔ c ∈ a ∨ c ∈ b := by
  have : union a b = Formula.without b a ++ b := by unfold union; induction Formula.without b a <;> simp_all
  grind [Formula.mem_without]
theorem holds_nothing : nothing.holds ρ := fun _ => rfl

theorem holds_lookUp {done : List (List Derived)} {current : List Derived}
    (earlier : ∀ page ∈ done, ∀ d ∈ page, d.holds ρ) (above : ∀ d ∈ current, d.holds ρ) (i) :
    (lookUp done current i).holds ρ := by
  have each {α} {P : α → Prop} {xs : List α} {i other} (h : ∀ x ∈ xs, P x) (_ : P other) : P (nth xs i other) := by
    grind [nth_eq]
  unfold lookUp
  cases i.ble 31
  · exact each (each (P := fun page : List Derived => ∀ d ∈ page, d.holds ρ) earlier (by simp)) holds_nothing
  · exact each above holds_nothing

theorem Derived.holds_signed (d : Derived) (h : d.holds ρ) : d.signed.holds ρ := by
  obtain ⟨_ | _ | _, _⟩ := d
  · exact h
  all_goals exact fun _ => rfl

theorem Signed.holds_mul {a b : Signed} (ha : a.holds ρ) (hb : b.holds ρ) : (a.mul b).holds ρ := by
  intro supposed
  have ha := ha fun c h => supposed c (mem_union.mpr (.inl h))
  have hb := hb fun c h => supposed c (mem_union.mpr (.inr h))
  have weak (s : Sign) (z : K) (h : s.holds z) : 0 ≤ z := by cases s <;> grind [Sign.holds]
  simp only [mul, Poly.value_mul]
  split
  next h => rw [h.1] at ha; rw [h.2] at hb; exact OrderedRing.mul_pos ha hb
  next => exact OrderedRing.mul_nonneg (weak _ _ ha) (weak _ _ hb)

theorem Signed.holds_add {a b : Signed} (ha : a.holds ρ) (hb : b.holds ρ) : (a.add b).holds ρ := by
  intro supposed
  have ha := ha fun c h => supposed c (mem_union.mpr (.inl h))
  have hb := hb fun c h => supposed c (mem_union.mpr (.inr h))
  simp only [add, Poly.value_add]
  revert ha hb
  cases a.sign <;> cases b.sign <;> simp [Sign.holds] <;> grind

theorem Summand.holds_signed {line : Nat → Derived} (earlier : ∀ i, (line i).holds ρ) (s : Summand) :
    (s.signed line).holds ρ := by
  fun_cases signed line s
  next i => exact Derived.holds_signed _ (earlier i)
  next weight root lines positive =>
    induction lines with
    | cons i _ ih => exact Signed.holds_mul (Derived.holds_signed _ (earlier i)) ih
    | nil =>
      intro _
      simp only [List.foldr, Poly.value_scale, Sign.holds_scaled _ (ofRat_pos positive), Poly.value_mul]
      split
      next one => simp only [Poly.eq_of_same _ _ one, Poly.one, Sign.holds, Poly.value, Monomial.value, ofRat_one]; grind
      next => rw [← Semiring.pow_two]; exact OrderedRing.sq_nonneg
  next => exact fun _ => rfl
  next factor i equation =>
    intro supposed
    have := Derived.holds_signed _ (earlier i) supposed
    simp only [equation, Sign.holds, Poly.value_mul] at *
    grind
  next => exact fun _ => rfl

theorem holds_gather (alternatives) (ds : List Derived) (each : ∀ d ∈ ds, d.holds ρ)
    (one : ∃ f ∈ alternatives, Formula.holds ρ f) : (gather alternatives ds).holds ρ := by
  fun_induction gather alternatives ds
  · grind
  next alternative others d ds ih =>
    intro supposed
    rw [Formula.holds_or]
    by_cases here : alternative.holds ρ
    · exact .inl (each d (by simp) fun c _ => by have := supposed c; grind [mem_union, Formula.mem_without])
    · exact .inr (ih (by grind) (by grind) fun c h => supposed c (mem_union.mpr (.inr h)))
  · exact holds_nothing

theorem Line.holds_derive {atoms : Atoms} {x : Point K} (right : atoms.Right x ρ) {facts : List Statement}
    (given : ∀ s ∈ facts, s.holds x) {line : Nat → Derived} (earlier : ∀ i, (line i).holds ρ) (next : Line) :
    (next.derive atoms facts line).holds ρ := by
  cases next <;> simp only [derive, nth_eq]
  case fact i =>
    intro _
    cases found : atoms.formula (facts.getD i .always)
    · rfl
    · exact (Atoms.holds_formula right _ _ found).mpr (by grind [Statement.holds])
  case split s p => intro _; simp only [Formula.holds_or, Formula.holds_negation ρ right.integers]; exact Classical.em _
  case consecutive n =>
    by_cases integral : n.integral atoms.integers
    · obtain ⟨k, hk⟩ := Poly.whole ρ right.integers n integral
      have : 0 ≤ k * (k - 1) := by
        by_cases k ≤ 0
        · exact Int.mul_nonneg_of_nonpos_of_nonpos (by omega) (by omega)
        · exact Int.mul_nonneg (by omega) (by omega)
      have := OrderedRing.nonneg_intCast_of_nonneg (R := K) _ this
      rw [Ring.intCast_mul, Ring.intCast_sub, Ring.intCast_one] at this
      rw [if_pos integral]
      intro _
      simp only [Formula.holds_constraint ρ right.integers, Sign.holds, Poly.value_add, Poly.value_mul, Poly.value_neg, hk]
      grind
    · rw [if_neg integral]; exact holds_nothing
  case part i k =>
    intro supposed
    have := (Formula.and_parts ρ _).mp (earlier i supposed)
    grind [Formula.holds]
  case case i k => exact fun supposed => supposed _ (by simp)
  case cases i ends =>
    intro supposed
    have one := (Formula.or_parts ρ _).mp (earlier i fun c h => supposed c (mem_union.mpr (.inl h)))
    exact holds_gather _ _ (by grind) one fun c h => supposed c (mem_union.mpr (.inr h))
  case sum summands =>
    have total : (summands.foldr (fun s => (s.signed line).add) nothing.signed).holds ρ := by
      induction summands with
      | nil => exact fun _ => rfl
      | cons s _ ih => exact Signed.holds_add (s.holds_signed earlier) ih
    exact fun supposed => (Formula.holds_constraint ρ right.integers _ _).mpr (total supposed)

/-- Statements that hold at the point. -/
inductive Facts (x : Point K) : List Statement → Prop
  | none : Facts x []
  | and (s : Statement) : s.holds x → Facts x rest → Facts x (s :: rest)

structure Variables (integers reals : List K) : Prop where
  whole : AllWhole integers

theorem replay {integers reals : List K} (variables : Variables integers reals) (functions : List (List K → K))
    (floors : Bool) (archimedean : floors = true → Archimedean K)
    {facts : List Statement} (given : Facts ⟨integers, reals, functions⟩ facts)
    (atoms : List Key) (pages : List (List Line))
    (checked : refutes (table floors atoms) facts pages = true) : False := by
  have whole : AllWhole (Point.mk integers reals functions).integers := variables.whole
  generalize Point.mk integers reals functions = x at given whole
  have given : ∀ s ∈ facts, s.holds x := by clear checked; induction given <;> grind
  obtain ⟨ρ, right⟩ := table_right x whole archimedean atoms
  have right := right ρ fun _ _ => rfl
  unfold refutes at checked
  generalize derived : List.foldl _ _ _ = done at checked
  have all : ∀ page ∈ done, ∀ d ∈ page, d.holds ρ := derived ▸
    List.foldlRecOn (motive := fun done : List (List Derived) => ∀ page ∈ done, ∀ d ∈ page, d.holds ρ) _ _ (by simp)
      fun _ earlier _ _ => List.forall_mem_cons.mpr ⟨
        List.foldlRecOn (motive := fun page : List Derived => ∀ d ∈ page, d.holds ρ) _ _ (by simp) fun _ above next _ =>
          List.forall_mem_cons.mpr ⟨Line.holds_derive right given (holds_lookUp earlier above) next, above⟩, earlier⟩
  split at checked
  · simpa [Derived.holds, Formula.holds] using all _ List.mem_cons_self _ List.mem_cons_self
  · contradiction

end

/-- The proof as it is, leaving it to Lean's kernel to see that it fits. The elaborator would take much longer. -/
elab "unfolded% " proof:term:max : term <= expected => do
  Lean.Meta.mkExpectedTypeHint (← Lean.Elab.Term.elabTermAndSynthesize proof none) expected

/-- Proves a law, in which the arguments are unknowns. -/
macro "by_law" : tactic => `(tactic| (
  simp only [Statement.holds, Statement.even, Statement.odd, Term.value, Term.floor, Term.ceil, Term.mod, values,
    Op.value, List.headD, least, greatest, abs]
  grind (splits := 40)))

/-- Rearranges "and", "or" and "implies" between the steps of a proof. -/
macro "by_logic" : tactic => `(tactic| first | with_reducible assumption | grind (splits := 100))

/-- The same statement, with its comparisons of integers made in the field `K` or the other way round. -/
macro "recast% " K:term:max proof:term:max : term => `(by
  have proof := $proof
  first
  | with_reducible exact proof
  | simpa only [ne_eq, ge_iff_le, gt_iff_lt, cast_le (K := $K), cast_lt (K := $K), cast_eq (K := $K), cast_numeral,
      Lean.Grind.Ring.intCast_add, Lean.Grind.Ring.intCast_sub, Lean.Grind.Ring.intCast_mul,
      Lean.Grind.Ring.intCast_neg, Lean.Grind.Ring.intCast_pow] using proof)

/-- Cases are classical: nothing below is computed. -/
macro_rules | `(if $test then $a else $b) => `(@ite _ $test (Classical.propDecidable _) $a $b)
