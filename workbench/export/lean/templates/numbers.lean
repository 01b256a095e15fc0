/-! ## Numbers -/

/-- The real numbers are one, and so are the rational numbers. As usual in Lean, `x / 0` is 0. -/
class OrderedField (K : Type) extends
  Lean.Grind.Field K, LE K, LT K, Std.IsLinearOrder K, Std.LawfulOrderLT K, Lean.Grind.OrderedRing K

attribute [instance] Lean.Grind.Ring.intCast
attribute [instance low] Classical.propDecidable

variable {K : Type} [OrderedField K]

/-- Each number lies between two neighbouring integers. Only what speaks of floors assumes it. -/
class Archimedean (K : Type) [OrderedField K] : Prop where
  between (x : K) : ∃ n : Int, (n : K) ≤ x ∧ x < n + 1

/-- A number that is not negative has roots of all orders. Only what speaks of roots assumes it. -/
class HasRoots (K : Type) [OrderedField K] : Prop where
  has_root (n : Nat) (x : K) : 0 < n → 0 ≤ x → ∃ y : K, 0 ≤ y ∧ y ^ n = x

def floor (x : K) : K := if h : ∃ n : Int, (n : K) ≤ x ∧ x < n + 1 then (h.choose : K) else x
def ceil (x : K) : K := -floor (-x)
def mod (x y : K) : K := x - y * floor (x / y)
def even (x : K) : Prop := mod x 2 = 0
def odd (x : K) : Prop := mod x 2 = 1
def abs (x : K) : K := if 0 ≤ x then x else -x
def root (n : Nat) (x : K) : K := if h : ∃ y : K, 0 ≤ y ∧ y ^ n = x then h.choose else 0
def sqrt (x : K) : K := root 2 x

def least : List K → K
  | [] => 0
  | [x] => x
  | x :: y :: rest => if x ≤ least (y :: rest) then x else least (y :: rest)

def greatest : List K → K
  | [] => 0
  | [x] => x
  | x :: y :: rest => if greatest (y :: rest) ≤ x then x else greatest (y :: rest)

def Whole (x : K) : Prop := ∃ n : Int, x = n

def AllWhole : List K → Prop
  | [] => True
  | x :: rest => Whole x ∧ AllWhole rest

section
open Lean.Grind

theorem cast_le (m n : Int) : m ≤ n ↔ (m : K) ≤ n := by
  refine ⟨fun h => ?_, OrderedRing.le_of_intCast_le_intCast m n⟩
  have := OrderedRing.nonneg_intCast_of_nonneg (R := K) (n - m) (by omega)
  rw [Ring.intCast_sub] at this
  grind

theorem cast_lt (m n : Int) : m < n ↔ (m : K) < n := by have := cast_le (K := K) n m; grind
theorem cast_eq (m n : Int) : m = n ↔ (m : K) = n := by
  have := cast_le (K := K) n m
  have := cast_le (K := K) m n
  grind

theorem cast_numeral (n : Nat) : ((no_index (OfNat.ofNat n) : Int) : K) = OfNat.ofNat n := Ring.intCast_ofNat n

theorem lt_cast_succ (m n : Int) : (m : K) < n + 1 ↔ m ≤ n := by
  rw [← Int.lt_add_one_iff, cast_lt (K := K), Ring.intCast_add, Ring.intCast_one]

theorem floor_eq {x : K} {n : Int} (h : (n : K) ≤ x ∧ x < n + 1) : floor x = n := by
  have some : ∃ n : Int, (n : K) ≤ x ∧ x < n + 1 := ⟨n, h⟩
  have := some.choose_spec
  have := (lt_cast_succ (K := K) n some.choose).mp (by grind)
  have := (lt_cast_succ (K := K) some.choose n).mp (by grind)
  rw [floor, dif_pos some, ← cast_eq]
  omega

theorem floor_bounds (x : K) : floor x ≤ x ∧ x < floor x + 1 := by
  unfold floor
  split
  next h => exact h.choose_spec
  next => grind

theorem floor_add (x : K) (k : Int) : floor (k + x) = k + floor x := by
  by_cases h : ∃ n : Int, (n : K) ≤ x ∧ x < n + 1
  · obtain ⟨n, h⟩ := h
    rw [floor_eq h, floor_eq (n := k + n)] <;> rw [Ring.intCast_add] <;> grind
  · rw [floor, floor, dif_neg h, dif_neg]
    exact fun ⟨n, _⟩ => h ⟨n - k, by rw [Ring.intCast_sub]; grind⟩

theorem whole_floor [Archimedean K] (x : K) : Whole (floor x) :=
  have ⟨n, h⟩ := Archimedean.between x
  ⟨n, floor_eq h⟩

theorem whole_of [Archimedean K] {x : K} (h : floor x = x) : Whole x := h ▸ whole_floor x
theorem Whole.zero : Whole (0 : K) := ⟨0, Ring.intCast_zero.symm⟩
theorem Whole.add {x y : K} : Whole x → Whole y → Whole (x + y)
  | ⟨m, hm⟩, ⟨n, hn⟩ => ⟨m + n, by rw [hm, hn, Ring.intCast_add]⟩
theorem Whole.mul {x y : K} : Whole x → Whole y → Whole (x * y)
  | ⟨m, hm⟩, ⟨n, hn⟩ => ⟨m * n, by rw [hm, hn, Ring.intCast_mul]⟩
theorem Whole.neg {x : K} : Whole x → Whole (-x)
  | ⟨n, hn⟩ => ⟨-n, by rw [hn, Ring.intCast_neg]⟩

theorem root_spec [HasRoots K] (n : Nat) (x : K) (hn : 0 < n) (hx : 0 ≤ x) : 0 ≤ root n x ∧ root n x ^ n = x := by
  have h := HasRoots.has_root n x hn hx
  rw [root, dif_pos h]
  exact h.choose_spec

/-- From a counterexample, step down while that gives another one at or above `start`. -/
theorem descend [Archimedean K] (P : K → Prop) (start : K) (step : Nat) (positive : 0 < step)
    (next : ∀ n, Whole n → (n - OfNat.ofNat step ≥ start → P (n - OfNat.ofNat step)) → P n) :
    ∀ n, Whole n → P n := by
  obtain ⟨first, low, _⟩ := Archimedean.between start
  rintro _ ⟨n, rfl⟩
  induction distance : (n - first + 1).toNat using Nat.strongRecOn generalizing n with
  | ind d earlier =>
    have cast : ((n - step : Int) : K) = n - OfNat.ofNat step := by
      rw [Ring.intCast_sub, Ring.intCast_natCast, Semiring.ofNat_eq_natCast]
    refine next _ ⟨n, rfl⟩ fun above => ?_
    have := (cast_le (K := K) first (n - step)).mpr (by grind)
    exact cast ▸ earlier _ (by omega) (n - step) rfl

theorem least_spec (xs : List K) (h : xs ≠ []) : least xs ∈ xs ∧ ∀ x ∈ xs, least xs ≤ x := by
  fun_induction least xs <;> grind

theorem greatest_spec (xs : List K) (h : xs ≠ []) : greatest xs ∈ xs ∧ ∀ x ∈ xs, x ≤ greatest xs := by
  fun_induction greatest xs <;> grind

end

instance : OrderedField Rat where
instance : Archimedean Rat := ⟨fun x => ⟨x.floor, x.floor_le, by simpa using x.lt_floor_add_one⟩⟩
