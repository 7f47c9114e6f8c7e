-- Buffer-local keys. One that the buffer already maps is left alone.
local M = {}

local MOTION = { "n", "x", "o" }
local PREFIX = "Hunkwise: "

---@param subcommand string
local function motion(subcommand)
  return ("<Cmd>execute v:count1 'Hunkwise %s'<CR>"):format(subcommand)
end

local KEYS = {
  { MOTION, "]c", motion("next-hunk"), "next hunk" },
  { MOTION, "[c", motion("previous-hunk"), "previous hunk" },
  { MOTION, "]]", motion("next-file"), "next file" },
  { MOTION, "[[", motion("previous-file"), "previous file" },
  { { "n" }, "]u", "<Cmd>Hunkwise next-unviewed<CR>", "next unviewed file" },
  { { "n" }, "gd", "<Cmd>lua vim.lsp.buf.definition()<CR>", "go to the hunk or file" },
}

---@param buf integer
function M.attach(buf)
  for _, key in ipairs(KEYS) do
    local modes, left, right, description = unpack(key)
    for _, mode in ipairs(modes) do
      local taken = vim.iter(vim.api.nvim_buf_get_keymap(buf, mode)):any(function(map)
        return map.lhs == left
      end)
      if not taken then
        vim.keymap.set(mode, left, function()
          return vim.wo.diff and left:sub(2) == "c" and left or right -- Diff mode has its own ]c.
        end, { buffer = buf, expr = true, desc = PREFIX .. description })
      end
    end
  end
end

---@param buf integer
function M.detach(buf)
  for _, mode in ipairs(MOTION) do
    for _, map in ipairs(vim.api.nvim_buf_get_keymap(buf, mode)) do
      if vim.startswith(map.desc or "", PREFIX) then
        vim.keymap.del(mode, map.lhs, { buffer = buf })
      end
    end
  end
end

return M
