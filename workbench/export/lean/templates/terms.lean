/-! ## Formulas as written, and how they become signs of polynomials -/

section
open Lean.Grind Lean.Grind.Field.NormNum

/-- The values of the variables, and the opaque functions. -/
structure Point (K : Type) where
  integers : List K
  reals : List K
  functions : List (List K → K)

/-- What is no polynomial in its arguments. -/
inductive Op | integer (i : Nat) | real (i : Nat) | function (i : Nat) | inv | floor | abs | root (n : Nat) | min | max
  deriving DecidableEq

def Op.value (x : Point K) : Op → List K → K
  | integer i, _ => x.integers.getD i 0
  | real i, _ => x.reals.getD i 0
  | function i, args => x.functions.getD i (fun _ => 0) args
  | inv, args => (args.headD 0)⁻¹
  | floor, args => Workbench.floor (args.headD 0)
  | abs, args => Workbench.abs (args.headD 0)
  | root n, args => Workbench.root n (args.headD 0)
  | min, args => least args
  | max, args => greatest args

mutual
inductive Term
  | num (n : Nat) | add (a b : Term) | sub (a b : Term) | mul (a b : Term) | div (a b : Term) | neg (a : Term)
  | pow (a : Term) (n : Nat) | app (op : Op) (args : List Term) | ite (test : Statement) (a b : Term)
  /-- The body of a definition. As a divisor, it is one factor. -/
  | named (a : Term)
inductive Statement
  | eq (a b : Term) | ge (a b : Term) | gt (a b : Term) | always | never | not (p : Statement)
  | and (p q : Statement) | or (p q : Statement) | implies (p q : Statement) | iff (p q : Statement)
  | choose (test p q : Statement)
end

mutual
def Term.value (x : Point K) : Term → K
  | .num n => OfNat.ofNat n
  | .add a b => a.value x + b.value x
  | .sub a b => a.value x - b.value x
  | .mul a b => a.value x * b.value x
  | .div a b => a.value x / b.value x
  | .neg a => -a.value x
  | .pow a n => a.value x ^ n
  | .app op args => op.value x (values x args)
  | .ite test a b => if test.holds x then a.value x else b.value x
  | .named a => a.value x
def values (x : Point K) : List Term → List K
  | [] => []
  | a :: rest => a.value x :: values x rest
def Statement.holds (x : Point K) : Statement → Prop
  | .eq a b => a.value x = b.value x
  | .ge a b => b.value x ≤ a.value x
  | .gt a b => b.value x < a.value x
  | .always => True
  | .never => False
  | .not p => ¬p.holds x
  | .and p q => p.holds x ∧ q.holds x
  | .or p q => p.holds x ∨ q.holds x
  | .implies p q => p.holds x → q.holds x
  | .iff p q => p.holds x ↔ q.holds x
  | .choose test p q => if test.holds x then p.holds x else q.holds x
end

def Term.int (i : Nat) : Term := .app (.integer i) []
def Term.real (i : Nat) : Term := .app (.real i) []
def Term.floor (a : Term) : Term := .app .floor [a]
def Term.ceil (a : Term) : Term := a.neg.floor.neg
def Term.mod (a b : Term) : Term := a.sub (b.mul (a.div b).floor)
def Statement.even (a : Term) : Statement := .eq (a.mod (.num 2)) (.num 0)
def Statement.odd (a : Term) : Statement := .eq (a.mod (.num 2)) (.num 1)

/-- All that an atom's value depends on. -/
inductive Key | app (op : Op) (args : List Poly) | ite (test : Formula) (a b : Poly)

def Key.value (x : Point K) (ρ : Nat → K) : Key → K
  | app op args => op.value x (args.map (Poly.value ρ))
  | ite test a b => if test.holds ρ then a.value ρ else b.value ρ

def Key.same : Key → Key → Bool
  | app .min ps, app .min qs | app .max ps, app .max qs => ps.all (qs.any ·.same) && qs.all (ps.any ·.same)
  | app f ps, app g qs => f = g && ps.isEqv qs Poly.same
  | ite s a b, ite t c d => s.same t && a.same c && b.same d
  | _, _ => false

def Key.integral (floors : Bool) (integers : Nat) : Key → Bool
  | app (.integer _) _ => true
  | app .floor _ => floors
  | app .abs args | app .min args | app .max args => args.all (Poly.integral integers)
  | ite _ a b => a.integral integers && b.integral integers
  | _ => false

theorem extremes_eq (xs ys : List K) (h : ∀ z, z ∈ xs ↔ z ∈ ys) : least xs = least ys ∧ greatest xs = greatest ys := by
  by_cases empty : xs = []
  · rw [empty, List.eq_nil_iff_forall_not_mem.mpr (by grind : ∀ z, z ∉ ys)]; simp
  · have other : ys ≠ [] := by have := least_spec xs empty; grind
    have ⟨a, b⟩ := least_spec xs empty
    have ⟨c, d⟩ := least_spec ys other
    have ⟨e, f⟩ := greatest_spec xs empty
    have ⟨g, i⟩ := greatest_spec ys other
    exact ⟨Std.le_antisymm (b _ ((h _).mpr c)) (d _ ((h _).mp a)),
      Std.le_antisymm (i _ ((h _).mp e)) (f _ ((h _).mpr g))⟩

theorem Key.value_same (x : Point K) (ρ) (a b) (h : same a b) : value x ρ a = value x ρ b := by
  have := Poly.eq_of_same
  have lists (ps qs : List Poly) : ps.isEqv qs Poly.same → ps = qs := by
    induction ps generalizing qs <;> cases qs <;> simp [List.isEqv] <;> grind
  revert h
  fun_cases same a b <;> intro h
  · exact (extremes_eq _ _ (by grind)).1
  · exact (extremes_eq _ _ (by grind)).2
  all_goals grind [Formula.eq_of_same]

theorem Key.whole {x : Point K} (whole : AllWhole x.integers) (archimedean : floors = true → Archimedean K)
    {integers : Nat} (known : ∀ i, integers.testBit i → Whole (ρ i)) (key) (h : integral floors integers key) : Whole (value x ρ key) := by
  have each {args : List Poly} (h : args.all (Poly.integral integers)) : ∀ z ∈ args.map (Poly.value ρ), Whole z := by
    have := Poly.whole ρ known
    grind
  have zero := Whole.zero (K := K)
  revert h
  fun_cases integral floors integers key <;> intro h <;> try simp only [value, Op.value]
  next i _ =>
    generalize x.integers = xs at whole
    induction xs generalizing i with
    | nil => exact zero
    | cons _ _ ih => cases i; exact whole.1; exact ih _ whole.2
  next => have := archimedean h; exact whole_floor _
  next args =>
    have first : Whole ((args.map (Poly.value ρ)).headD 0) := by cases args; exact zero; exact each h _ (by simp)
    unfold abs; split; exact first; exact first.neg
  next args => cases args; exact zero; exact each h _ (least_spec _ (by simp)).1
  next args => cases args; exact zero; exact each h _ (greatest_spec _ (by simp)).1
  next => split <;> exact Poly.whole ρ known _ (by grind)
  next => contradiction

structure Atoms where
  keys : List (Key × Nat)
  integers : Nat

structure Atoms.Right (atoms : Atoms) (x : Point K) (ρ : Nat → K) : Prop where
  keys : ∀ entry ∈ atoms.keys, entry.1.value x ρ = ρ entry.2
  integers : ∀ i, atoms.integers.testBit i → Whole (ρ i)

namespace Atoms
variable (atoms : Atoms)

def find (key : Key) : Option Poly := (atoms.keys.find? (key.same ·.1)).map fun entry => [(1, [entry.2])]

def wholePart (p : Poly) : Poly :=
  p.filterMap fun (c, m) => if Poly.wholeAtoms atoms.integers m && c.floor != 0 then some (c.floor, m) else none

/-- Taking out the whole part makes `floor (n/2)` and `floor (n/2 - k)` share an atom. -/
def floorOf (whole rest : Poly) : Option Poly :=
  if rest.varying.isEmpty then some (whole.add (.constant rest.offset.floor))
  else (atoms.find (.app .floor [rest])).map whole.add

def apply : Op → List Poly → Option Poly
  | .inv, [p] => if p.varying.isEmpty then some (.constant p.offset⁻¹) else atoms.find (.app .inv [p])
  | .floor, [p] => atoms.floorOf (atoms.wholePart p) (p.add (atoms.wholePart p).neg)
  | op, args => atoms.find (.app op args)

def branch : Formula → Poly → Poly → Option Poly
  | .truth test, a, b => some (bif test then a else b)
  | test, a, b => atoms.find (.ite test a b)

def turned (inverted : Bool) (p : Poly) : Option Poly := bif inverted then atoms.apply .inv [p] else some p

/-- `Option.bind`, which Lean's kernel would take longer over. -/
def andThen (x : Option α) (f : α → Option β) : Option β := x.rec none f

theorem andThen_eq_some : andThen x f = some b ↔ ∃ a, x = some a ∧ f a = some b := by cases x <;> simp [andThen]

def compared (s : Sign) (a b : Option Poly) : Option Formula :=
  andThen a fun p => andThen b fun q => some (.constraint atoms.integers s (p.add q.neg))

mutual
/-- The term or, if `inverted`, its reciprocal, in which each factor is inverted by itself. -/
def poly (inverted : Bool) : Term → Option Poly
  | .mul a b => andThen (poly inverted a) fun p => andThen (poly inverted b) fun q => some (p.mul q)
  | .pow a n => andThen (poly false a) fun p =>
    if inverted && 2 ≤ n && n ≤ 4 then (atoms.apply .inv [p]).map (·.pow n) else atoms.turned inverted (p.pow n)
  | .num n => atoms.turned inverted (.constant n)
  | .add a b => andThen (poly false a) fun p => andThen (poly false b) fun q => atoms.turned inverted (p.add q)
  | .sub a b => andThen (poly false a) fun p => andThen (poly false b) fun q => atoms.turned inverted (p.add q.neg)
  | .div a b => andThen (poly false a) fun p => andThen (poly true b) fun q => atoms.turned inverted (p.mul q)
  | .neg a => andThen (poly false a) fun p => atoms.turned inverted p.neg
  | .app op args => andThen (polys args) fun ps => andThen (atoms.apply op ps) (atoms.turned inverted)
  | .ite test a b => andThen (formula test) fun f => andThen (poly false a) fun p => andThen (poly false b) fun q =>
    andThen (atoms.branch f p q) (atoms.turned inverted)
  | .named a => andThen (poly false a) (atoms.turned inverted)
def polys : List Term → Option (List Poly)
  | [] => some []
  | a :: rest => andThen (poly false a) fun p => andThen (polys rest) fun ps => some (p :: ps)
def formula : Statement → Option Formula
  | .eq a b => atoms.compared .zero (poly false a) (poly false b)
  | .ge a b => atoms.compared .nonnegative (poly false a) (poly false b)
  | .gt a b => atoms.compared .positive (poly false a) (poly false b)
  | .always => some (.truth true)
  | .never => some (.truth false)
  | .not p => andThen (formula p) fun f => some (f.negation atoms.integers)
  | .and p q => andThen (formula p) fun f => andThen (formula q) fun g => some (.join true f g)
  | .or p q => andThen (formula p) fun f => andThen (formula q) fun g => some (.join false f g)
  | .implies p q => andThen (formula p) fun f => andThen (formula q) fun g => some (.join false (f.negation atoms.integers) g)
  | .iff p q => andThen (formula q) fun g => andThen (formula p) fun f =>
    some (.choice atoms.integers f g (g.negation atoms.integers))
  | .choose test p q => andThen (formula test) fun t => andThen (formula p) fun f => andThen (formula q) fun g =>
    some (.choice atoms.integers t f g)
end

variable {atoms} {x : Point K} {ρ : Nat → K} (right : atoms.Right x ρ)
include right

theorem value_find {key} (h : atoms.find key = some p) : p.value ρ = key.value x ρ := by
  obtain ⟨entry, found, rfl⟩ := Option.map_eq_some_iff.mp h
  rw [Key.value_same x ρ key entry.1 (by simpa using List.find?_some found),
    right.keys _ (List.mem_of_find?_eq_some found)]
  simp only [Poly.value, Monomial.value, ofRat_one]; grind

theorem value_floorOf (h : atoms.floorOf whole rest = some p) : p.value ρ = whole.value ρ + floor (rest.value ρ) := by
  unfold floorOf at h
  split at h
  next fixed =>
    cases h
    rw [Poly.value_add, Poly.value_constant, Poly.value_fixed ρ fixed, ofRat_int, floor_eq (n := rest.offset.floor)]
    rw [← Ring.intCast_one, ← Ring.intCast_add, ← ofRat_int, ← ofRat_int (_ + 1), ofRat_le, ofRat_lt]
    exact ⟨Rat.floor_le _, Rat.lt_floor_add_one _⟩
  next =>
    obtain ⟨q, found, rfl⟩ := Option.map_eq_some_iff.mp h
    rw [Poly.value_add, value_find right found]; rfl

theorem value_apply (op args) (h : atoms.apply op args = some p) : p.value ρ = op.value x (args.map (Poly.value ρ)) := by
  revert h
  fun_cases apply atoms op args <;> intro h
  next fixed => cases h; rw [Poly.value_constant, ofRat_inv, ← Poly.value_fixed ρ fixed]; rfl
  next => exact value_find right h
  next q =>
    obtain ⟨n, hn⟩ := Poly.whole ρ right.integers (atoms.wholePart q) (by
      clear h
      induction q with
      | nil => rfl
      | cons first _ ih =>
        simp only [wholePart, List.filterMap_cons, Poly.integral] at ih ⊢
        by_cases kept : Poly.wholeAtoms atoms.integers first.2 && first.1.floor != 0
        · rw [if_pos kept]; simp_all [Poly.each_cons]
        · rw [if_neg kept]; exact ih)
    rw [value_floorOf right h, Poly.value_add, Poly.value_neg, hn, ← floor_add]
    exact congrArg floor (by simp only [List.map, List.headD]; grind)
  next => exact value_find right h

theorem value_branch (test a b) (h : atoms.branch test a b = some p) :
    p.value ρ = if test.holds ρ then a.value ρ else b.value ρ := by
  revert h
  fun_cases branch atoms test a b <;> intro h
  · grind [Formula.holds]
  · exact value_find right h

theorem value_turned (h : atoms.turned inverted q = some p) :
    p.value ρ = bif inverted then (q.value ρ)⁻¹ else q.value ρ := by
  cases inverted
  · cases h; rfl
  · exact value_apply right .inv [q] h

omit right in
theorem inv_pow (a : K) (n : Nat) : (a ^ n)⁻¹ = a⁻¹ ^ n := by
  induction n <;> simp_all only [Semiring.pow_zero, Semiring.pow_succ, Field.inv_mul, Field.inv_one]

set_option linter.unusedSectionVars false in
mutual
theorem value_poly (inverted) (t : Term) (p) (h : atoms.poly inverted t = some p) :
    p.value ρ = bif inverted then (t.value x)⁻¹ else t.value x := by
  cases t <;> simp only [poly, andThen_eq_some, Option.some.injEq] at h <;> rw [Term.value]
  case num n => rw [value_turned right h, Poly.value_constant, ofNat_eq n]
  case mul a b =>
    obtain ⟨_, ha, _, hb, rfl⟩ := h
    rw [Poly.value_mul, value_poly _ a _ ha, value_poly _ b _ hb]
    cases inverted <;> simp only [cond, Field.inv_mul]
  case add a b | sub a b | div a b =>
    obtain ⟨_, ha, _, hb, h⟩ := h
    simp only [value_turned right h, Poly.value_add, Poly.value_neg, Poly.value_mul, value_poly _ a _ ha,
      value_poly _ b _ hb, cond_true, cond_false, Ring.sub_eq_add_neg, Field.div_eq_mul_inv]
  case neg a | named a =>
    obtain ⟨_, ha, h⟩ := h
    simp only [value_turned right h, Poly.value_neg, value_poly _ a _ ha, cond_false]
  case pow a n =>
    obtain ⟨_, ha, h⟩ := h
    split at h
    next small =>
      obtain ⟨_, found, rfl⟩ := Option.map_eq_some_iff.mp h
      simp only [Bool.and_eq_true] at small
      simp [Poly.value_pow, value_apply right _ _ found, Op.value, value_poly _ a _ ha, small.1.1, inv_pow]
    next => rw [value_turned right h, Poly.value_pow, value_poly _ a _ ha, cond_false]
  case app op args =>
    obtain ⟨_, hargs, _, found, h⟩ := h
    rw [value_turned right h, value_apply right _ _ found, value_polys args _ hargs]
  case ite test a b =>
    obtain ⟨_, ht, _, ha, _, hb, _, found, h⟩ := h
    simp only [value_turned right h, value_branch right _ _ _ found, holds_formula test _ ht, value_poly _ a _ ha,
      value_poly _ b _ hb, cond_false]
termination_by structural t

theorem value_polys (ts : List Term) (ps) (h : atoms.polys ts = some ps) : ps.map (Poly.value ρ) = values x ts := by
  cases ts <;> simp only [polys, andThen_eq_some, Option.some.injEq] at h
  case nil => subst h; rfl
  case cons a rest =>
    obtain ⟨_, ha, _, hrest, rfl⟩ := h
    rw [List.map, values, value_poly _ a _ ha, value_polys rest _ hrest, cond_false]
termination_by structural ts

theorem holds_formula (s : Statement) (f) (h : atoms.formula s = some f) : f.holds ρ ↔ s.holds x := by
  have negation := Formula.holds_negation ρ right.integers
  have choice := Formula.holds_choice ρ right.integers
  cases s <;> simp only [formula, compared, andThen_eq_some, Option.some.injEq] at h <;> rw [Statement.holds]
  case eq a b | ge a b | gt a b =>
    obtain ⟨_, ha, _, hb, rfl⟩ := h
    rw [Formula.holds_constraint ρ right.integers, Poly.value_add, Poly.value_neg, value_poly _ a _ ha,
      value_poly _ b _ hb, Sign.holds]
    grind
  case always | never => simp [← h, Formula.holds]
  case not p => obtain ⟨_, hp, rfl⟩ := h; rw [negation, holds_formula p _ hp]
  case and p q | or p q | implies p q =>
    obtain ⟨_, hp, _, hq, rfl⟩ := h
    simp only [Formula.holds_and, Formula.holds_or, negation, holds_formula p _ hp, holds_formula q _ hq] <;> grind
  case iff p q =>
    obtain ⟨_, hq, _, hp, rfl⟩ := h
    simp only [choice, negation, holds_formula p _ hp, holds_formula q _ hq]; grind
  case choose test p q =>
    obtain ⟨_, ht, _, hp, _, hq, rfl⟩ := h
    simp only [choice, holds_formula test _ ht, holds_formula p _ hp, holds_formula q _ hq]
termination_by structural s
end

end Atoms
end
