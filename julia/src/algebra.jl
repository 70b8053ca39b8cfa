# LinearAlgebra's functions as tasks. None of them waits.

"A matrix as a product sees it: 0 for as it is, 1 for transposed and 2 for adjoint."
struct Turned{T}
    matrix::Data{T,2}
    how::Cint
end

Base.transpose(matrix::Data{T,2}) where {T} = Turned(matrix, Cint(1))
Base.adjoint(matrix::Data{T,2}) where {T} = Turned(matrix, Cint(2))

const Factor{T} = Union{Data{T,2},Turned{T}}
turned(factor::Factor)::Turned = factor isa Turned ? factor : Turned(factor, Cint(0))

function with_operands(use::Function, flow::Flow, blocks::Data...)::Nothing
    for each in blocks
        any(Form(each).dropped) &&
            throw(ArgumentError("the view of \"$(each.name)\" drops a dimension; index it with k:k instead of k"))
    end
    with_slices(use, flow, blocks...)
end

function LinearAlgebra.mul!(c::Data{T,2}, left::Factor{T}, right::Factor{T}, α::Number=true, β::Number=false) where {T}
    a, b = turned(left), turned(right)
    with_operands(c.flow, a.matrix, b.matrix, c) do of_a, of_b, of_c
        @checked ferry_gemm(c.flow.handle::Address, a.how::Cint, b.how::Cint, Ref{T}(α)::Address, of_a::Address,
                            of_b::Address, Ref{T}(β)::Address, of_c::Address)
    end
    return c
end

function LinearAlgebra.mul!(y::Data{T,1}, left::Factor{T}, x::Data{T,1}, α::Number=true, β::Number=false) where {T}
    a = turned(left)
    with_operands(y.flow, a.matrix, x, y) do of_a, of_x, of_y
        @checked ferry_gemv(y.flow.handle::Address, a.how::Cint, Ref{T}(α)::Address, of_a::Address, of_x::Address,
                            Ref{T}(β)::Address, of_y::Address)
    end
    return y
end

"What `cholesky!` returns, for `ldiv!`. One triangle of `factors` is the factor, and the other is as it was."
struct Cholesky{T}
    factors::Data{T,2}
    is_upper::Bool
end

"Factors one triangle in place. If it is not positive definite, the next wait throws a `PosDefException`."
function LinearAlgebra.cholesky!(a::Data{T,2}; uplo::Symbol=:U)::Cholesky{T} where {T}
    uplo in (:U, :L) || throw(ArgumentError("uplo is :U or :L, and not :$uplo"))
    with_operands(of_a -> @checked(ferry_potrf(a.flow.handle::Address, (uplo == :U)::Cint, of_a::Address)), a.flow, a)
    return Cholesky(a, uplo == :U)
end

function LinearAlgebra.ldiv!(a::Cholesky{T}, b::Data{T,2})::Data{T,2} where {T}
    with_operands(b.flow, a.factors, b) do of_a, of_b
        @checked ferry_potrs(b.flow.handle::Address, a.is_upper::Cint, of_a::Address, of_b::Address)
    end
    return b
end
