/-! ## Formulas about the signs of polynomials -/

section
open Lean.Grind Lean.Grind.Field.NormNum
variable (ρ : Nat → K)

inductive Sign | zero | nonnegative | positive
  deriving DecidableEq

def Sign.holds : Sign → K → Prop
  | zero, x => x = 0
  | nonnegative, x => 0 ≤ x
  | positive, x => 0 < x

def Sign.test : Sign → Rat → Bool
  | zero, x => x = 0
  | nonnegative, x => 0 ≤ x
  | positive, x => 0 < x

theorem Sign.holds_ofRat (s : Sign) (c) : s.holds (ofRat c : K) ↔ s.test c := by
  have := ofRat_le (K := K) 0 c
  have := ofRat_lt (K := K) 0 c
  cases s <;> grind [holds, test, ofRat_zero]

theorem Sign.holds_scaled (s : Sign) {c x : K} (h : 0 < c) : s.holds (c * x) ↔ s.holds x := by
  have := @OrderedRing.mul_pos_iff K _ _ _ _ _ _ c x
  have := @OrderedRing.mul_nonneg_iff K _ _ _ _ _ _ c x
  cases s <;> grind [holds]

/-- `both true` is "and", and `both false` is "or". -/
inductive Formula
  | sign (s : Sign) (p : Poly)
  | truth (b : Bool)
  | both (all : Bool) (first rest : Formula)

namespace Formula

def same (f : Formula) : Formula → Bool := f.rec
  (fun s p g => g.rec (fun t q => (p.same q).and' (s = t)) (fun _ => false) fun _ _ _ _ _ => false)
  (fun b g => g.rec (fun _ _ => false) (b == ·) fun _ _ _ _ _ => false)
  fun all _ _ first rest g =>
    g.rec (fun _ _ => false) (fun _ => false) fun kind a b _ _ => ((first a).and' (rest b)).and' (all == kind)

/-- The formulas of `fs` that are not among `others`. -/
def without (others fs : List Formula) : List Formula :=
  fs.rec [] fun f _ rest => Bool.rec (f :: rest) rest (others.rec false fun g _ => (f.same g).or')

theorem eq_of_same (f g) : same f g → f = g := by
  have := Poly.eq_of_same
  induction f generalizing g <;> cases g <;> simp [same] at * <;> grind

theorem mem_without (others fs) : (f ∈ without others fs → f ∈ fs) ∧ (f ∈ fs → f ∈ others ∨ f ∈ without others fs) := by
  have among (f : Formula) : (others.rec false fun g _ => (f.same g).or' : Bool) → f ∈ others := by
    have := eq_of_same f
    induction others <;> simp at * <;> grind
  induction fs with
  | nil => simp [without]
  | cons g fs ih =>
    have := among g
    simp only [without] at ih ⊢
    generalize (others.rec false fun h _ => (g.same h).or' : Bool) = found at *
    cases found <;> simp only [List.mem_cons] <;> grind

def holds : Formula → Prop
  | sign s p => s.holds (Poly.value ρ p)
  | truth b => b = true
  | both true a b => holds a ∧ holds b
  | both false a b => holds a ∨ holds b

def parts (all : Bool) (f : Formula) : List Formula := f.rec
  (fun s p => [sign s p]) (fun b => (all.rec b.not' b : Bool).rec [truth b] [])
  fun kind a b _ rest => (all.rec kind.not' kind : Bool).rec [both kind a b] (a :: rest)

def ofParts (all : Bool) : List Formula → Formula
  | [] => truth all
  | [f] => f
  | f :: rest => both all f (ofParts all rest)

/-- Flattened, without repeats or constants. -/
def join (all : Bool) : Formula → Formula → Formula
  | truth b, f | f, truth b => bif b == all then f else truth b
  | a, b => ofParts all (parts all a ++ without (parts all a) (parts all b))

theorem and_parts (f) : holds ρ f ↔ ∀ x ∈ parts true f, holds ρ x := by
  induction f with
  | sign => simp [parts]
  | truth b | both b => cases b <;> simp_all [parts, holds]
theorem or_parts (f) : holds ρ f ↔ ∃ x ∈ parts false f, holds ρ x := by
  induction f with
  | sign => simp [parts]
  | truth b | both b => cases b <;> simp_all [parts, holds]
theorem and_ofParts (fs) : holds ρ (ofParts true fs) ↔ ∀ x ∈ fs, holds ρ x := by
  fun_induction ofParts true fs <;> simp_all [holds]
theorem or_ofParts (fs) : holds ρ (ofParts false fs) ↔ ∃ x ∈ fs, holds ρ x := by
  fun_induction ofParts false fs <;> simp_all [holds]

theorem holds_and (a b) : holds ρ (join true a b) ↔ holds ρ a ∧ holds ρ b := by
  fun_cases join true a b
  case case5 => rw [and_ofParts, and_parts ρ a, and_parts ρ b]; grind [mem_without]
  all_goals grind [holds]
theorem holds_or (a b) : holds ρ (join false a b) ↔ holds ρ a ∨ holds ρ b := by
  fun_cases join false a b
  case case5 => rw [or_ofParts, or_parts ρ a, or_parts ρ b]; grind [mem_without]
  all_goals grind [holds]

/-- The sign of `p + c`, where `p` is a whole number. -/
def rounded (p : Poly) (c : Rat) : Sign → Formula
  | .nonnegative => sign .nonnegative (p.add (.constant c.floor))
  | .positive => sign .nonnegative (p.add (.constant (-(-c).floor - 1 : Int)))
  | .zero => if c = c.floor then sign .zero (p.add (.constant c)) else truth false

/-- `constraint`, for `0 < p` where the coefficients are coprime already. -/
def above (integers : Nat) (p : Poly) : Formula :=
  (p.integral integers).rec (sign .positive p) (sign .nonnegative (Poly.add [(.ofInt (.negSucc 0), [])] p))

/-- With coprime integer coefficients; in integer atoms, rounded as tight as it goes. -/
def constraint (integers : Nat) (s : Sign) (p : Poly) : Formula :=
  if p.varying.isEmpty then truth (s.test p.offset)
  else if (p.varying.primitive.and' (p.integral integers)) then s.rec (sign s p) (sign s p) (above integers p)
  else if (p.varying.scale p.varying.clearing).integral integers then
    rounded (p.varying.scale p.varying.clearing) (times p.varying.clearing p.offset) s
  else sign s (p.scale p.clearing)

def negation (integers : Nat) (f : Formula) : Formula := f.rec
  (fun s p => s.rec (both false (above integers p) (above integers p.neg)) (above integers p.neg) (sign .nonnegative p.neg))
  (fun b => truth b.not') fun all _ _ => join all.not'

def choice (integers : Nat) (test yes no : Formula) : Formula :=
  join false (join true test yes) (join true (negation integers test) no)

theorem holds_rounded (whole : Whole (Poly.value ρ p)) :
    holds ρ (rounded p c s) ↔ s.holds (Poly.value ρ p + ofRat c) := by
  obtain ⟨n, hn⟩ := whole
  rw [← ofRat_int] at hn
  have below : -n ≤ c.floor ↔ -(n : Rat) ≤ c := Rat.le_floor_iff
  have above : (-c).floor < n ↔ -c < (n : Rat) := Rat.floor_lt_iff
  fun_cases rounded p c s <;>
    simp only [holds, Poly.value_add, Poly.value_constant, hn, ← ofRat_add, Sign.holds_ofRat, Sign.test,
      decide_eq_true_eq, ← Rat.intCast_add, Rat.intCast_nonneg]
  · grind
  · grind
  next fractional =>
    refine ⟨nofun, fun zero => absurd ?_ fractional⟩
    rw [show c = (-n : Int) by rw [Rat.intCast_neg]; clear below above hn fractional; grind, Rat.floor_intCast]

variable {integers : Nat} (known : ∀ i, integers.testBit i → Whole (ρ i))
include known

theorem holds_above (p) : holds ρ (above integers p) ↔ 0 < Poly.value ρ p := by
  unfold above
  cases integral : p.integral integers
  · rfl
  · obtain ⟨n, hn⟩ := Poly.whole ρ known p integral
    have := lt_cast_succ (K := K) 1 n
    have := cast_le (K := K) 1 n
    simp only [holds, Sign.holds, Poly.value_add, Poly.value, Monomial.value, hn, Ring.intCast_one,
      show Rat.ofInt (.negSucc 0) = -1 from rfl, ofRat_neg, ofRat_one] at *
    grind

theorem holds_constraint (s p) : holds ρ (constraint integers s p) ↔ s.holds (Poly.value ρ p) := by
  fun_cases constraint integers s p
  next h => rw [Poly.value_fixed ρ h, Sign.holds_ofRat, holds]
  next => cases s; rfl; rfl; exact holds_above ρ known p
  next h =>
    rw [holds_rounded ρ (Poly.whole ρ known _ h), Poly.value_scale, times_eq, ofRat_mul, ← Semiring.left_distrib,
      ← Poly.value_apart, s.holds_scaled (Poly.clearing_pos _)]
  next => rw [holds, Poly.value_scale, s.holds_scaled (Poly.clearing_pos _)]

theorem holds_negation (f) : holds ρ (negation integers f) ↔ ¬holds ρ f := by
  induction f with
  | truth b => simp [negation, holds]
  | both all a b ha hb =>
    show holds ρ (join all.not' (negation integers a) (negation integers b)) ↔ _
    cases all <;> simp only [Bool.not'_eq_not, Bool.not, holds_and, holds_or, holds, ha, hb] <;> grind
  | sign s p => cases s <;> simp only [negation, holds_above ρ known, holds, Sign.holds, Poly.value_neg] <;> grind

theorem holds_choice (test yes no) :
    holds ρ (choice integers test yes no) ↔ if holds ρ test then holds ρ yes else holds ρ no := by
  simp only [choice, holds_or, holds_and, holds_negation ρ known]; grind

end Formula
end
